import type { TestQuery } from "../build/tests/test-query.ts";
import type { Connection } from "../database/connection.ts";
import type { SourceLocation } from "../errors/error.ts";
import type { Hook } from "../manifest/node-config.ts";
import type { NodeRelation, SqlNode } from "../manifest/nodes.ts";

/** Rendered SQL that remembers where it came from. */
export interface CompiledSql {
  /** With ephemeral parents inlined as CTEs. */
  readonly sql: string;
  /** The place in the user's template that produced `sql[offset]`. */
  locate(offset: number): SourceLocation;
  /** Set for a built-in generic test that can share a scan with others. */
  readonly probe?: TestQuery["probe"];
}

/** What differs between two renderings of one node. */
export interface RenderScope {
  /** Called whenever the template queries the database. */
  readonly connect: () => Promise<Connection>;
  /**
   * Where `this`, `ref` and `source` should point instead, by unique id: a draft, or a deferred relation.
   * For a draft, `.name` and `.identifier` stay the final name while the relation prints as the draft.
   */
  readonly redirect?: (uniqueId: string) => { readonly relation: NodeRelation; readonly isDraft: boolean } | undefined;
  /** What `is_incremental()` returns. Without it, the catalog is asked. */
  readonly isIncremental?: boolean;
  /** A microbatch's window, which filters the parents that have an `event_time`. */
  readonly batch?: { readonly id: string; readonly start: Date; readonly end: Date };
  /** A unit test's stand-ins: SQL for each input by unique id, and its overrides. */
  readonly unitTest?: {
    readonly inputs: ReadonlyMap<string, string>;
    readonly macros: Readonly<Record<string, unknown>>;
    readonly vars: Readonly<Record<string, unknown>>;
    readonly env_vars: Readonly<Record<string, unknown>>;
  };
  /** Runs a built-in materialization for one of the project's that wraps it, and returns the main statement's tag. */
  readonly materializeAs?: (name: string, sql: string) => Promise<string>;
  /** Further names for the template, as plain data: `results` and `schemas` for `on-run-end`. */
  readonly extra?: Readonly<Record<string, unknown>>;
}

/** Renders a loaded project's templates with `execute` true. */
export interface Renderer {
  compile(node: SqlNode, scope: RenderScope): Promise<CompiledSql>;
  renderHook(node: SqlNode, hook: Hook, scope: RenderScope): Promise<CompiledSql>;
  /** Whether the project or a package defines this macro, as seen from `node`. Built-ins do not count. */
  hasUserMacro(name: string, node?: SqlNode): boolean;
  /** Whether the project replaces this built-in macro, by its own name or as one that it dispatches to. */
  replacesBuiltIn(name: string, node: SqlNode): boolean;
  /** Calls a macro with plain data as keyword arguments, and returns its value as plain data. */
  callMacro(
    name: string,
    args: Readonly<Record<string, unknown>>,
    scope: RenderScope,
    node?: SqlNode,
  ): Promise<unknown>;
  /** Whether a `{% materialization %}` block of the user's builds this node. */
  hasUserMaterialization(node: SqlNode): boolean;
  /** Runs that block, which does its own writing and committing, and returns the main statement's tag. */
  runUserMaterialization(node: SqlNode, compiled: CompiledSql, scope: RenderScope): Promise<string>;
  /** Runs a test's materialization as a macro. Gives the number of failures, whether they warn, and whether they fail. */
  countFailures(node: SqlNode, compiled: CompiledSql, scope: RenderScope): Promise<[number, boolean, boolean]>;
}
