import type { Connection, Result, TextRow } from "../../database/connection.ts";
import type { RelationKind } from "../../database/publish/relation-kind.ts";
import type { RelationName } from "../../database/quote.ts";
import type { Invocation } from "../../invocation.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";
import type { CompiledSql, Renderer, RenderScope } from "../../template/renderer.ts";
import type { Statement } from "../statement.ts";

/**
 * What a materialization works with. The runner has begun the transaction, locked out other runs and run the pre-hooks.
 * It goes on to indexes, grants, comments, post-hooks, `analyze`, tests, the swap and the commit.
 */
export interface Job<Node extends RelationNode = RelationNode> {
  readonly node: Node;
  readonly project: Project;
  readonly invocation: Invocation;
  readonly renderer: Renderer;
  readonly scope: RenderScope;
  readonly connection: Connection;
  readonly target: RelationName;
  /** A free name beside the target. */
  readonly draft: RelationName;
  /** What stands at the target now. */
  readonly existing: RelationKind | undefined;
  /** `--full-refresh`, unless the node's `full_refresh` overrules it. */
  readonly fullRefresh: boolean;
  /** The node's SQL, with `is_incremental()` true for an incremental model whose table exists and is kept. Empty for a seed. */
  readonly compiled: CompiledSql;
  /** Whether the transaction reads from a snapshot, and so misses what others commit meanwhile. */
  readonly inSnapshot: boolean;
  /** Runs statements in one round trip, with errors traced to the template. */
  run(...statements: Statement[]): Promise<Result<TextRow>[]>;
}

export interface Written {
  /** Whether the new version is at `job.draft`, or the target was changed in place. */
  readonly place: "draft" | "target";
  readonly kind: RelationKind;
  /** As dbt reports it, such as `SELECT 100`. */
  readonly message: string;
  readonly rowsAffected?: number;
  /** For work in place: true only if no row was inserted, updated or deleted. */
  readonly changedNothing?: boolean;
  /** The relation was deliberately not built, so its indexes must stay as they are and nothing is proven. */
  readonly leftAlone?: boolean;
  /** Lines for the user, such as a seed column whose type differs from dbt's. */
  readonly notes?: readonly string[];
}

/** Writes the rows and nothing else: it never commits, drops or renames the target. */
export type Materialization<Node extends RelationNode = RelationNode> = (job: Job<Node>) => Promise<Written>;

/** Thrown to have the node begun again outside a snapshot. */
export class NeedsLatestRows extends Error {}
