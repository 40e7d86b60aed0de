import type { Target } from "../database/target.ts";
import type { Invocation } from "../invocation.ts";
import { readRoot } from "./settings/root.ts";
import { resolveTarget } from "./settings/target.ts";

/** The database that a run would use. Reads no models or packages, and opens no connection. */
export function loadTarget(invocation: Invocation): Target {
  const { file, scope, problems } = readRoot(invocation);
  const target = resolveTarget(file, scope, problems);
  problems.throwIfAny();
  return target;
}
