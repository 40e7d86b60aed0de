import type { Connection } from "../database/connection.ts";
import { quoteRelation } from "../database/quote.ts";
import { storedRelation } from "../database/stored-name.ts";
import { TsdbtError } from "../errors/error.ts";
import type { FreshnessLimit, OperationNode, SourceNode } from "../manifest/nodes.ts";
import type { Renderer } from "../template/renderer.ts";
import { runStatements, sql, type Statement } from "./statement.ts";

export interface SourceAge {
  readonly status: "pass" | "warn" | "error";
  readonly message: string;
  readonly maxLoadedAt: Date;
  readonly checkedAt: Date;
  readonly ageSeconds: number;
}

const PERIOD_SECONDS = { day: 86_400, hour: 3600, minute: 60 } as const;

/** The first and last times that dbt's artifact can hold. The first stands for a table with no rows. */
const [EARLIEST_MS, LATEST_MS] = [Date.parse("0001-01-01T00:00:00Z"), Date.parse("9999-12-31T00:00:00Z")];

async function selectLoadedAt(source: SourceNode, renderer: Renderer, connection: Connection): Promise<Statement> {
  const { loadedAtField, loadedAtQuery, relation, freshness } = source;
  if (loadedAtQuery !== undefined) {
    // An operation is the kind of node that belongs to no graph, and may name any relation.
    const query: OperationNode = {
      ...source,
      resourceType: "operation",
      when: "start",
      rawCode: loadedAtQuery,
      refs: [],
      sources: [],
      macros: [],
    };
    return renderer.compile(query, {
      connect: () => Promise.resolve(connection),
      extra: { this: { $relation: relation } },
    });
  }
  if (loadedAtField === undefined) {
    throw new TsdbtError(
      "project",
      `${source.sourceName}.${source.name} has freshness limits, but nothing says when it was loaded.`,
      {
        hint: "Set loaded_at_field (for an extracted table, _loaded_at) or loaded_at_query.",
      },
    );
  }
  const filter = freshness?.filter ? ` where ${freshness.filter}` : "";
  return `select max(${loadedAtField}) from ${quoteRelation(storedRelation(relation))}${filter}`;
}

function describeAge(seconds: number): string {
  const [period, length] = Object.entries(PERIOD_SECONDS).find(([, unit]) => seconds >= unit) ?? ["second", 1];
  const count = Math.max(0, Math.floor(seconds / length));
  return `${count} ${period}${count === 1 ? "" : "s"}`;
}

/** How long ago, by the database's clock, a source's newest row was loaded. A time with no zone is taken as UTC. */
export async function measureAge(source: SourceNode, renderer: Renderer, connection: Connection): Promise<SourceAge> {
  const loadedAt = await selectLoadedAt(source, renderer, connection);
  const [result] = await runStatements(connection, [
    sql`select extract(epoch from (\n${loadedAt}\n)), extract(epoch from now())`,
  ]);
  const [loaded, now] = result?.rows[0] ?? [];
  const maxLoadedAt = new Date(Math.min(Math.max(Number(loaded ?? -Infinity) * 1000, EARLIEST_MS), LATEST_MS));
  const checkedAt = new Date(Number(now) * 1000);
  const ageSeconds = (checkedAt.getTime() - maxLoadedAt.getTime()) / 1000;
  const isPast = (limit: FreshnessLimit | undefined): boolean =>
    limit !== undefined && ageSeconds > limit.count * PERIOD_SECONDS[limit.period];
  const status = isPast(source.freshness?.errorAfter) ? "error" : isPast(source.freshness?.warnAfter) ? "warn" : "pass";
  const found = loaded === null ? "it has no row with a load time" : `loaded ${describeAge(ageSeconds)} ago`;
  return { status, message: status === "pass" ? found : `stale: ${found}`, maxLoadedAt, checkedAt, ageSeconds };
}
