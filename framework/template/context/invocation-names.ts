import type { Target } from "../../database/target.ts";
import type { Invocation } from "../../invocation.ts";
import { DBT_VERSION } from "../../manifest/dbt-version.ts";
import { readCommandLineVars } from "../../manifest/settings/vars.ts";
import { isSet } from "../objects/arguments.ts";
import type { Members } from "../objects/members.ts";
import { PyDateTime } from "../stdlib/datetime/datetime.ts";
import { Module, native } from "../values/native.ts";
import { fromPlain } from "../values/plain.ts";
import { toText } from "../values/text.ts";
import type { Value } from "../values/value.ts";
import type { PlainData, Variables } from "./context.ts";
import { envVarFunction, VarFunction } from "./variables.ts";

const METADATA_PREFIX = "DBT_ENV_CUSTOM_ENV_";

/** `target`: never with the password. */
export function targetValue({ name, profileName, server, database, user, schema, threads }: Target): Value {
  const url = server?.url !== undefined && URL.canParse(server.url) ? new URL(server.url) : undefined;
  return fromPlain({
    name,
    target_name: name,
    profile_name: profileName,
    type: "postgres",
    host: server?.host ?? url?.hostname ?? "localhost",
    port: server?.port ?? Number(url?.port || 5432),
    user,
    database,
    dbname: database,
    schema,
    threads,
    role: server?.role ?? null,
    search_path: server?.searchPath ?? null,
    sslmode: server?.sslmode ?? null,
    connect_timeout: server?.connectTimeoutSeconds ?? 10,
    keepalives_idle: server?.keepalivesIdleSeconds ?? 0,
    retries: server?.retries ?? 1,
  });
}

export function argumentsOf(invocation: Invocation): PlainData {
  const { command, flags, projectDir } = invocation;
  const selectionWords = (["select", "exclude"] as const).flatMap((name) =>
    flags[name] ? [`--${name}`, ...flags[name]] : [],
  );
  return {
    which: command,
    invocation_command: ["tsdbt", command, ...selectionWords].join(" "),
    select: flags.select ?? [],
    exclude: flags.exclude ?? [],
    selector: flags.selector,
    vars: readCommandLineVars(invocation),
    project_dir: projectDir,
    profiles_dir: flags.profilesDir,
    target: flags.target,
    target_path: flags.targetPath,
    threads: flags.threads,
    full_refresh: flags.fullRefresh ?? false,
    store_failures: flags.storeFailures ?? false,
    fail_fast: flags.failFast ?? false,
    warn_error: flags.warnError ?? false,
    empty: flags.empty ?? false,
    defer: flags.defer ?? false,
    favor_state: flags.favorState ?? false,
    state: flags.state,
    event_time_start: flags.eventTimeStart,
    event_time_end: flags.eventTimeEnd,
    introspect: true,
  };
}

/** The names that every template has, even one in a YAML file. */
export const INVOCATION_NAMES: Members<Variables> = {
  var: (variables) => new VarFunction(variables),
  env_var: envVarFunction,
  dbt_version: () => DBT_VERSION,
  invocation_id: ({ invocation }) => invocation.id,
  thread_id: () => "MainThread",
  run_started_at: ({ invocation }) => PyDateTime.fromInstant(invocation.startedAt),
  invocation_args_dict: ({ invocation }) => fromPlain(argumentsOf(invocation)),
  flags({ invocation }) {
    const entries = Object.entries(argumentsOf(invocation));
    return new Module("flags", Object.fromEntries(entries.map(([name, it]) => [name.toUpperCase(), fromPlain(it)])));
  },
  dbt_metadata_envs({ invocation }) {
    const entries = Object.entries(invocation.env).filter(([name]) => name.startsWith(METADATA_PREFIX));
    return fromPlain(new Map(entries.map(([name, value]) => [name.slice(METADATA_PREFIX.length), value])));
  },
  log: ({ invocation }) =>
    native("log", ["msg", "info?"], ([message, info]) => {
      invocation.emit({ kind: "log", level: isSet(info) ? "info" : "debug", message: toText(message) });
      return "";
    }),
  print: ({ invocation }) =>
    native("print", ["msg"], ([message]) => {
      invocation.emit({ kind: "print", message: toText(message) });
      return "";
    }),
};
