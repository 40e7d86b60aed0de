import type { TestNode } from "../../manifest/nodes.ts";
import type { Job } from "../materializations/materialization.ts";
import type { Claim } from "../proofs/proof.ts";
import { accumulates } from "./claim.ts";

/** A node that is rendered and locked. `claim` is absent if it cannot be proven. */
export type Assignment = Pick<
  Job,
  "node" | "connection" | "target" | "draft" | "existing" | "fullRefresh" | "compiled"
> & {
  readonly gates: readonly TestNode[];
  readonly claim: Claim | undefined;
};

export function keepsTable({
  node,
  existing,
  fullRefresh,
}: Pick<Assignment, "node" | "existing" | "fullRefresh">): boolean {
  return accumulates(node) && existing === "table" && (node.resourceType === "snapshot" || !fullRefresh);
}
