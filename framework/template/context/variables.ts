import { isSecretName } from "../../errors/secrets.ts";
import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { hasJinja, parseTemplate } from "../language/template.ts";
import { fault } from "../values/fault.ts";
import { bindArguments, expectText, native, ownEntry } from "../values/native.ts";
import { fromPlain } from "../values/plain.ts";
import { toText } from "../values/text.ts";
import { type Call, HostObject, type Outcome, type Steps, type Value } from "../values/value.ts";
import type { Variables } from "./context.ts";

/** Renders text that a template computed, such as a var or a hook, with that template's names. */
export function* renderText(text: string, call: Call): Steps<string> {
  if (!hasJinja(text)) return text;
  return (yield* parseTemplate(text, call.location()).render(call.globals)).text;
}

/** `var`. */
export class VarFunction extends HostObject {
  readonly typeName = "function";
  private readonly variables: Variables;
  private readonly values = new Map<string, Value>();
  private readonly rendering = new Set<string>();

  constructor(variables: Variables) {
    super();
    this.variables = variables;
  }

  override call(call: Call): Outcome {
    const [nameValue, fallback] = bindArguments("var", ["var_name", "default?"], call);
    const name = toText(nameValue);
    const { vars, missingVars } = this.variables;
    const data = ownEntry(vars, name);
    if (typeof data === "string") return hasJinja(data) ? this.render(name, data, call) : data;
    if (data !== undefined) {
      if (!this.values.has(name)) this.values.set(name, fromPlain(data));
      return this.values.get(name) ?? null;
    }
    if (fallback !== undefined) return fallback;
    const hint =
      didYouMean(name, Object.keys(vars)) ??
      `Set it under \`vars:\`, pass --vars '{${name}: ...}', or give a default: var('${name}', ...).`;
    const message = `The var '${name}' is not set`;
    if (missingVars === undefined) throw fault(message, hint);
    missingVars.push(new TsdbtError("template", message, { location: call.location(), hint }));
    return null;
  }

  override getAttribute(name: string): Value | undefined {
    if (name !== "has_var") return undefined;
    return native(name, ["var_name"], ([wanted]) => Object.hasOwn(this.variables.vars, toText(wanted)));
  }

  private *render(name: string, text: string, call: Call): Steps<Value> {
    if (this.rendering.has(name)) throw fault(`The var '${name}' is defined in terms of itself`);
    this.rendering.add(name);
    try {
      return yield* renderText(text, call);
    } finally {
      this.rendering.delete(name);
    }
  }
}

export function envVarFunction(variables: Variables): Value {
  return native("env_var", ["var", "default?"], ([nameValue, fallback = null]) => {
    const name = expectText(nameValue, "The name of an environment variable");
    const { invocation, allowsSecrets, envOverrides = {} } = variables;
    if (Object.hasOwn(envOverrides, name)) return fromPlain(envOverrides[name]);
    if (name.startsWith("DBT_ENV_SECRET") && !allowsSecrets) {
      throw fault(
        `The secret ${name} cannot be read here, where it would reach SQL or artifacts`,
        "Secrets are for connection settings, packages and `extract:` blocks.",
      );
    }
    const value = ownEntry(invocation.env, name);
    // Where secrets are allowed, the reader of the setting knows better which values are secret.
    if (value !== undefined && !allowsSecrets && isSecretName(name)) invocation.secrets.addPassword(value, []);
    if (value !== undefined) return value;
    if (fallback !== null) return fallback;
    throw fault(
      `The environment variable ${name} is not set`,
      didYouMean(name, Object.keys(invocation.env)) ?? `Set it, or give a default: env_var('${name}', '...').`,
    );
  });
}
