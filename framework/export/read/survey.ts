import type { TextRow } from "../../database/connection.ts";
import type { ExportJob } from "../job.ts";
import { asText, type Column } from "./columns.ts";

/** Aggregates over the exported rows, in one scan. */
export async function survey({ connection, from }: ExportJob, aggregates: readonly string[]): Promise<TextRow> {
  if (aggregates.length === 0) return [];
  const [result] = await connection.execute(`select ${aggregates.join(", ")} from ${from} as source`);
  return result?.rows[0] ?? [];
}

/** A condition on a row that the format's own type for a column cannot hold, and how to say so. */
export interface Misfit {
  readonly when: string;
  readonly why: string;
}

/** Turns each column that has a misfit into text, which holds any value exactly, with a note for the user. */
export async function fitColumns(
  job: ExportJob,
  misfitOf: (column: Column) => Misfit | undefined,
): Promise<{ columns: Column[]; notes: string[] }> {
  const doubts = job.columns.flatMap((column) => {
    const misfit = misfitOf(column);
    return misfit ? [{ column, ...misfit }] : [];
  });
  const answers = await survey(
    job,
    doubts.map(({ when }) => `bool_or(${when})`),
  );
  const found = doubts.filter((_, index) => answers[index] === "t");
  return {
    columns: job.columns.map((column) => (found.some((doubt) => doubt.column === column) ? asText(column) : column)),
    notes: found.map(({ column, why }) => `'${column.name}' is written as text: ${why}.`),
  };
}

/** For formats whose only fractions are doubles. Up to 15 digits always survive one. */
export function beyondDouble({ kind, sql }: Column): Misfit | undefined {
  if (kind !== "decimal") return undefined;
  return {
    when: `case when length(${sql}::text) <= 15 then false when length(${sql}::text) > 300 then true
      else ${sql}::float8::text::numeric <> ${sql} end`,
    why: "it has more digits than a double holds. For a number, round it or cast it to double precision in the model",
  };
}
