import type { LockWaitOptions } from "../../database/publish/options.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import { taskOf } from "../result.ts";
import type { Run } from "../run.ts";

export function waitOptions(
  { invocation }: Run,
  node: RelationNode,
): LockWaitOptions & { readonly onWait: (note: string) => void } {
  const seconds = node.config.lock_wait_seconds;
  return {
    lockWaitMs: seconds === undefined ? undefined : seconds * 1000,
    signal: invocation.signal,
    onWait: (note) =>
      invocation.emit({ kind: "log", level: "info", message: `${taskOf(node).label} ${node.name} is ${note}` }),
  };
}
