import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { LOCAL_DATABASE, type ServerSettings, type Target } from "../../database/target.ts";
import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import type { Invocation } from "../../invocation.ts";
import { checkShape } from "../check-shape.ts";
import { isInside, readText } from "../files.ts";
import { isDict } from "../plain-data.ts";
import { projectError, type Problems } from "../problems.ts";
import type { Dict } from "../project.ts";
import { renderScalar, renderYaml, type YamlScope } from "../render-yaml.ts";
import { parseYaml, within, type Located } from "../yaml.ts";
import { addressOf, namesServer, outputShape, serverOf, targetShape, type TargetSpec } from "./connection.ts";
import type { ProjectFile } from "./project-file.ts";

const DEFAULT_TARGET = "default";
const DEFAULT_THREADS = 4;

/** The targets that a project can choose from. */
interface Choices extends Located<Dict> {
  readonly origin: "manifest.yml" | "profiles.yml";
  readonly profileName: string;
  readonly defaultName: () => string;
}

/** Which database a run uses: its target's, or else `DATABASE_URL`, or else the local one. */
export function resolveTarget(file: ProjectFile, baseScope: YamlScope, problems: Problems): Target {
  const { invocation } = baseScope;
  const scope = { ...baseScope, allowSecrets: true };
  const choices = manifestChoices(file, problems) ?? profileChoices(file, scope, problems);
  const name = invocation.flags.target ?? choices?.defaultName() ?? DEFAULT_TARGET;
  if (choices === undefined && name !== DEFAULT_TARGET) {
    throw new TsdbtError("usage", `There is no target '${name}': this project has no targets.`, {
      hint: file.format === "manifest.yml" ? "Add it under `targets:` in manifest.yml." : "Add a profiles.yml.",
    });
  }
  const spec = choices === undefined ? {} : readTargetSpec(choices, name, scope, problems);
  const location = choices?.locate([name]);
  const databaseUrl = invocation.env.DATABASE_URL?.trim() || undefined;

  let origin: Target["origin"] = "local";
  let server: ServerSettings | undefined;
  if (choices !== undefined && (choices.origin === "profiles.yml" || namesServer(spec))) {
    [origin, server] = [choices.origin, serverOf(spec)];
  } else if (databaseUrl !== undefined) {
    [origin, server] = ["DATABASE_URL", { ...serverOf(spec), url: databaseUrl }];
  }
  const address = server && addressOf(server, invocation, origin === "DATABASE_URL" ? undefined : location);

  if (origin === "manifest.yml" && address && databaseUrl !== undefined && invocation.flags.target === undefined) {
    const [ours, theirs] = [address, addressOf({ url: databaseUrl }, invocation)].map(
      ({ host, port, database }) => `${host}:${port}/${database}`,
    );
    if (ours !== theirs) {
      throw new TsdbtError("usage", `The default target '${name}' is ${ours}, but DATABASE_URL is ${theirs}.`, {
        location,
        hint: `Say which to use with --target (--target ${name} ignores DATABASE_URL), or unset DATABASE_URL.`,
      });
    }
  }
  const schemaPrefix = spec.schema_prefix ?? "";
  return {
    name,
    profileName: choices?.profileName ?? String(file.value.name),
    origin,
    server,
    database: (address ?? LOCAL_DATABASE).database,
    user: (address ?? LOCAL_DATABASE).user,
    schema: schemaPrefix + (spec.schema || "public"),
    schemaPrefix,
    // dbt runs one thread unless told otherwise, and some projects lean on that order.
    threads: Math.max(1, invocation.flags.threads ?? spec.threads ?? (origin === "profiles.yml" ? 1 : DEFAULT_THREADS)),
  };
}

function manifestChoices(file: ProjectFile, problems: Problems): Choices | undefined {
  const { targets, name } = file.value;
  if (file.format !== "manifest.yml" || !isDict(targets) || Object.keys(targets).length === 0) return undefined;
  const locate = within(file.locate, "targets");
  // Only the chosen target is rendered, but a misspelt key in any of them is worth knowing of.
  for (const [key, target] of Object.entries(targets)) {
    const value = isDict(target) ? Object.fromEntries(Object.keys(target).map((each) => [each, undefined])) : target;
    const options = { problems, unknownKeys: "error", label: `The target '${key}'` } as const;
    checkShape(targetShape, { value: value ?? {}, locate: within(locate, key) }, options);
  }
  const names = Object.keys(targets);
  const defaultName = (): string => {
    const [marked, second] = names.filter((key) => isDict(targets[key]) && targets[key].default === true);
    if (second !== undefined) throw projectError("Only one target can be the default.", locate([second, "default"]));
    return marked ?? [DEFAULT_TARGET, "dev"].find((key) => key in targets) ?? names[0] ?? DEFAULT_TARGET;
  };
  return { value: targets, locate, origin: "manifest.yml", profileName: String(name), defaultName };
}

function profileChoices(file: ProjectFile, scope: YamlScope, problems: Problems): Choices | undefined {
  const { invocation } = scope;
  const named = invocation.flags.profile ?? renderScalar({ ...file, value: file.value.profile }, ["profile"], scope);
  if (typeof named !== "string") return undefined;
  const found = findProfiles(invocation);
  if (found === undefined) {
    if (invocation.flags.profile === undefined) return undefined;
    throw new TsdbtError("usage", `There is no profiles.yml to find the profile '${named}' in.`, {
      hint: "Put it in the project's folder or in ~/.dbt, or pass --profiles-dir.",
    });
  }
  const onDuplicateKey = (problem: TsdbtError): void => problems.report("warning", problem);
  const { value, locate } = parseYaml(readText(file.dir, found), found, { onDuplicateKey });
  const profiles = isDict(value) ? value : {};
  const profile = profiles[named];
  if (!isDict(profile)) {
    const hint = didYouMean(named, Object.keys(profiles)) ?? `Add it to ${found}, or pass --profiles-dir.`;
    throw projectError(`${found} has no profile '${named}'.`, file.locate(["profile"]), hint);
  }
  if (!isDict(profile.outputs)) throw projectError(`The profile '${named}' has no outputs.`, locate([named]));
  const defaultName = (): string => {
    const target = renderScalar({ value: profile.target, locate }, [named, "target"], scope);
    return typeof target === "string" ? target : DEFAULT_TARGET;
  };
  const outputs = { value: profile.outputs, locate: within(locate, named, "outputs") };
  return { ...outputs, origin: "profiles.yml", profileName: named, defaultName };
}

/** The path of `profiles.yml`: relative to the project if it lies inside. */
function findProfiles({ flags, env, projectDir }: Invocation): string | undefined {
  const given = flags.profilesDir ?? env.DBT_PROFILES_DIR;
  const home = env.HOME ?? env.USERPROFILE;
  const dirs = given ? [resolve(given)] : [projectDir, ...(home === undefined ? [] : [join(home, ".dbt")])];
  const path = dirs.map((dir) => join(dir, "profiles.yml")).find((candidate) => existsSync(candidate));
  if (path === undefined) {
    if (!given) return undefined;
    throw new TsdbtError("usage", `There is no profiles.yml in ${dirs[0]}.`, {
      hint: "Check --profiles-dir and DBT_PROFILES_DIR.",
    });
  }
  return isInside(projectDir, path) ? relative(projectDir, path) : path;
}

function readTargetSpec(choices: Choices, name: string, scope: YamlScope, problems: Problems): TargetSpec {
  const names = Object.keys(choices.value);
  if (!names.includes(name)) {
    const hint = didYouMean(name, names) ?? `The targets are ${names.join(", ")}.`;
    throw projectError(`There is no target '${name}' in ${choices.origin}.`, choices.locate([]), hint);
  }
  const [value, locate] = [choices.value[name] ?? {}, within(choices.locate, name)];
  const type = isDict(value) ? renderScalar({ value: value.type, locate }, ["type"], scope) : undefined;
  if (typeof type === "string" && type !== "postgres") {
    const hint = "Choose a target with `type: postgres`.";
    throw projectError(`The target '${name}' is for ${type}, and tsdbt runs only on Postgres.`, locate(["type"]), hint);
  }
  // A password may hold `{{` or `{%` by chance; dbt then takes it as it is.
  const isLiteral = (key: string): boolean =>
    /^pass(word)?$/.test(key) && isDict(value) && !/\{\{.*\}\}|\{%.*%\}/s.test(String(value[key]));
  const rendered = renderYaml({ value, locate }, scope, problems, isLiteral);
  const isProfile = choices.origin === "profiles.yml";
  const options = { problems, unknownKeys: isProfile ? "warning" : "error", label: `The target '${name}'` } as const;
  const spec: TargetSpec | undefined = rendered && checkShape(isProfile ? outputShape : targetShape, rendered, options);
  if (spec === undefined) throw problems.toError();
  return spec;
}
