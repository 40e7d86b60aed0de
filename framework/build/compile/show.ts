import type { Connection, Result, TextRow } from "../../database/connection.ts";
import { quoteIdentifier, quoteLiteral } from "../../database/quote.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { RowSample } from "../../events.ts";
import type { Invocation } from "../../invocation.ts";
import { loadProject } from "../../manifest/load-project.ts";
import type { SeedNode, SqlNode } from "../../manifest/nodes.ts";
import type { Project } from "../../manifest/project.ts";
import type { RenderScope } from "../../template/renderer.ts";
import { verdictOfError } from "../result.ts";
import { runStatements, sql, type Statement } from "../statement.ts";
import { codeOf } from "../code-models/code-model.ts";
import { type Choice, chooseNodes } from "./choose-nodes.ts";
import { Preview } from "./preview.ts";

export interface ShowOptions extends Choice {
  /** Negative for every row. */
  readonly limit: number;
  /** With `json`, each row is one cell that holds a JSON object. */
  readonly output: "text" | "json";
}

export interface Shown {
  readonly node: SqlNode;
  readonly sample: RowSample;
}

/** The session's default holds even after a template commits. */
const READ_ONLY = "set default_transaction_read_only = on; commit; begin";

/** The first rows of a seed's file, as written. */
async function seedQuery(node: SeedNode, project: Project, limit: number): Promise<string> {
  const { openSeed } = await import("../materializations/seed/read-seed.ts");
  const { header, batches } = await openSeed(project, node);
  const tuple = (cells: readonly string[]): string =>
    `(${header.map((_, index) => quoteLiteral(cells[index] || null)).join()})`;
  // The first row lets a seed without any have columns.
  const tuples = [tuple([])];
  for await (const { rows } of batches) {
    for (const row of rows) tuples.push(tuple(row));
    if (limit >= 0 && tuples.length > limit) break;
  }
  return `select * from (values ${tuples.join()}) as seed (${header.map(quoteIdentifier).join()}) offset 1`;
}

async function queryOf(node: SqlNode, { renderer }: Preview, scope: RenderScope): Promise<Statement> {
  if (codeOf(node)) {
    const hint = `Build it, then run: tsdbt show --inline "select * from {{ ref('${node.name}') }}"`;
    throw new TsdbtError("usage", `'${node.name}' is a TypeScript model, which has no query to preview.`, { hint });
  }
  const compiled = await renderer.compile(node, scope);
  return { sql: compiled.sql.trimEnd().replace(/;$/, ""), locate: (offset) => compiled.locate(offset) };
}

/** Shapes as WKT instead of hex. */
async function readable(connection: Connection, { fields, rows }: Result<TextRow>): Promise<TextRow[]> {
  const types = await connection.query<{ oid: number }>(
    "select oid from pg_type where typname in ('geometry', 'geography')",
  );
  for (const [index, { typeOid }] of fields.entries()) {
    if (!types.rows.some(({ oid }) => oid === typeOid)) continue;
    const shapes = await connection.query<{ text: string | null }>(
      "select st_astext(hex::geometry) as text from unnest($1::text[]) with ordinality as shapes (hex, place) order by place",
      [rows.map((row) => row[index])],
    );
    for (const [place, row] of rows.entries()) row[index] = shapes.rows[place]?.text ?? null;
  }
  return rows;
}

async function sampleOf(node: SqlNode, preview: Preview, scope: RenderScope, options: ShowOptions): Promise<RowSample> {
  const query =
    node.resourceType === "seed"
      ? await seedQuery(node, preview.project, options.limit)
      : await queryOf(node, preview, scope);
  const { sql_header: header } = node.config;
  const columns = options.output === "json" ? "row_to_json(preview.*)" : "*";
  const limit = options.limit < 0 ? "all" : String(options.limit);
  const connection = await scope.connect();
  const results = await runStatements(connection, [
    ...(typeof header === "string" ? [header] : []),
    sql`select ${columns} from (\n${query}\n) as preview limit ${limit}`,
  ]);
  const result = results.at(-1);
  return {
    columns: result?.fields.map(({ name }) => name) ?? [],
    rows: result ? await readable(connection, result) : [],
  };
}

/** The first rows of each chosen node's query, read in a session that cannot write. */
export async function* showNodes(invocation: Invocation, options: ShowOptions): AsyncGenerator<Shown> {
  if (options.inline === undefined && !options.select && !options.selector) {
    throw new TsdbtError("usage", "Say what to show.", { hint: `Pass --select <model>, or --inline "select ...".` });
  }
  const project = await loadProject(invocation);
  const nodes = await chooseNodes(project, invocation, { ...options, indirectSelection: "empty" });
  const preview = await Preview.of(project, invocation, nodes);
  try {
    for (const node of nodes) {
      const sample = await preview
        .withScope(READ_ONLY, (scope) => sampleOf(node, preview, scope, options))
        .catch((error: unknown) => Promise.reject(verdictOfError(node, error).error ?? error));
      yield { node, sample };
    }
  } finally {
    await preview.close();
  }
}
