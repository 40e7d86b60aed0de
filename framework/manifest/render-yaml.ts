import type { Target } from "../database/target.ts";
import { isSecretName } from "../errors/secrets.ts";
import type { Invocation } from "../invocation.ts";
import { renderValue } from "../template/parse/render-value.ts";
import { mapLeaves } from "./plain-data.ts";
import type { Problems } from "./problems.ts";
import type { Dict } from "./project.ts";
import type { Located } from "./yaml.ts";

/** What Jinja in a YAML file can see. */
export interface YamlScope {
  readonly invocation: Invocation;
  readonly vars: Dict;
  readonly target?: Target;
  readonly projectName?: string;
  readonly doc?: (name: string, packageName: string | undefined) => string;
  /** Whether `DBT_ENV_SECRET_*` may be read. */
  readonly allowSecrets?: boolean;
}

const JINJA = /\{[{%#]/;
const ENV_VAR_CALL = /env_var\(\s*['"]([^'"]+)['"]\s*(,)?/g;

export function mayHoldJinja(text: string): boolean {
  return JINJA.test(text);
}

/** Whether `text` reads, without a default, an environment variable that is not set. */
export function readsUnsetVariable(text: string, { env }: Invocation): boolean {
  return [...text.matchAll(ENV_VAR_CALL)].some(([, name = "", comma]) => !comma && env[name] === undefined);
}

/** Renders one scalar. An environment variable is a secret if its name, or the key that it fills, says so. */
export function renderScalar({ value, locate }: Located, path: readonly PropertyKey[], scope: YamlScope): unknown {
  if (typeof value !== "string" || !JINJA.test(value)) return value;
  const { env, secrets } = scope.invocation;
  // The database's own password is registered with its target, which knows the names that it may equal.
  const isPassword = path.length === 1 && ["password", "pass"].includes(String(path[0]));
  if (scope.allowSecrets === true && !isPassword) {
    const fillsSecret = path.some((key) => isSecretName(String(key)));
    for (const [, name = ""] of value.matchAll(ENV_VAR_CALL)) {
      if (fillsSecret || isSecretName(name)) secrets.add(env[name] ?? "");
    }
  }
  return renderValue(value, locate(path), scope);
}

/** Renders each string, leaving alone what stands under a key that `keeps` accepts. `undefined` after any mistake. */
export function renderYaml(
  { value, locate }: Located,
  scope: YamlScope,
  problems: Problems,
  keeps?: (key: string, path: readonly PropertyKey[]) => boolean,
): Located | undefined {
  let hasFailed = false;
  const render = (leaf: unknown, path: readonly PropertyKey[]): unknown => {
    const result = problems.attempt(() => renderScalar({ value: leaf, locate }, path, scope) ?? null);
    hasFailed ||= result === undefined;
    return result;
  };
  const rendered = mapLeaves(value, render, keeps);
  return hasFailed ? undefined : { value: rendered, locate };
}

/** Hooks are rendered when they run. */
export function isHookKey(key: string): boolean {
  return /^\+?\s*(pre|post)[-_]hook$/.test(key);
}
