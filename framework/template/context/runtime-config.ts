import { readCommandLineVars } from "../../manifest/settings/vars.ts";
import { Attributes } from "../objects/attributes.ts";
import { Module, NativeFunction } from "../values/native.ts";
import { fromPlain } from "../values/plain.ts";
import type { Call, Outcome, Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import { argumentsOf, targetValue } from "./invocation-names.ts";

/** The project's settings as dbt holds them. They are not documented, but packages read their own version there. */
export function runtimeConfig({ settings, invocation }: Context): Value {
  const { name, packages, target, quoting } = settings;
  const dependencies = Array.from(packages.values(), ({ name: project_name, version }) => [
    project_name,
    { project_name, version },
  ]);
  return new Module("RuntimeConfig", {
    project_name: name,
    version: packages.get(name)?.version ?? null,
    profile_name: fromPlain(target.profileName),
    target_name: target.name,
    threads: target.threads,
    credentials: targetValue(target),
    quoting: fromPlain(quoting),
    dependencies: fromPlain(Object.fromEntries(dependencies)),
    vars: new Attributes(fromPlain(packages.get(name)?.vars ?? {})),
    cli_vars: fromPlain(readCommandLineVars(invocation)),
    args: fromPlain(argumentsOf(invocation)),
  });
}

/** `ref` or `source`, through which packages reach those settings as `builtins.ref.config`. */
export class Resolver extends NativeFunction {
  private readonly context: Context;

  constructor(name: string, context: Context, body: (call: Call) => Outcome) {
    super(name, body);
    this.context = context;
  }

  override getAttribute(name: string): Value | undefined {
    if (name === "config") return runtimeConfig(this.context);
    return name === "model" ? this.context.lookup("model") : undefined;
  }
}
