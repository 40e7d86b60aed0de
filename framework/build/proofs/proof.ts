import { hash } from "node:crypto";
import { version } from "../../../package.json";
import type { RelationName } from "../../database/quote.ts";
import type { Trace } from "./trace.ts";

/** What a node is about to do, as digests. */
export interface Claim {
  readonly nodeId: string;
  readonly code: string;
  readonly config: string;
}

export interface Rows extends RelationName {
  readonly fingerprint: string;
}

/** The state of everything that a piece of work read or wrote. */
export interface Evidence extends Pick<Trace, "environment" | "relations" | "functions"> {
  readonly rows: readonly Rows[];
}

export interface Proof extends Evidence, Omit<Claim, "nodeId"> {
  /** Another release may build differently, so its proofs do not count. */
  readonly version: string;
}

export function digestOf(content: string | Buffer): string {
  return hash("sha256", content, "base64url").slice(0, 22);
}

export function claimOf(nodeId: string, code: string | Buffer, config: unknown): Claim {
  const configText = JSON.stringify(config, (_, value: unknown) => (typeof value === "bigint" ? `${value}n` : value));
  return { nodeId, code: digestOf(code), config: digestOf(configText) };
}

export function rowsOf({ schema, identifier }: RelationName, fingerprint: string): Rows {
  return { schema, identifier, fingerprint };
}

export function joinEvidence(first: Evidence, second: Omit<Evidence, "environment">): Evidence {
  return {
    environment: first.environment,
    relations: [...first.relations, ...second.relations],
    functions: [...first.functions, ...second.functions],
    rows: [...first.rows, ...second.rows],
  };
}

export function proofOf({ code, config }: Claim, { environment, relations, functions, rows }: Evidence): Proof {
  return { version, code, config, environment: digestOf(environment), relations, functions, rows };
}

export function isCurrent(proof: Proof): boolean {
  return proof.version === version;
}
