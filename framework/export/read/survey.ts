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
  /** Where `when` holds for no row, this tells of one that is rounded to a double. */
  readonly roundsWhen?: string;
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
    doubts.flatMap(({ when, roundsWhen = "false" }) => [`bool_or(${when})`, `bool_or(${roundsWhen})`]),
  );
  const found = doubts.filter((_, index) => answers[index * 2] === "t");
  const rounded = doubts.filter((doubt, index) => answers[index * 2 + 1] === "t" && !found.includes(doubt));
  return {
    columns: job.columns.map((column) => (found.some((doubt) => doubt.column === column) ? asText(column) : column)),
    notes: [
      ...found.map(({ column, why }) => `'${column.name}' is written as text: ${why}.`),
      ...rounded.map(
        ({ column }) => `'${column.name}' is rounded to a double. For every digit, cast it to text in the model.`,
      ),
    ],
  };
}

/**
 * For formats whose only fractions are doubles, which 15 digits always survive. A numeric without a declared scale,
 * such as an average, has as many places as Postgres chose. It stays a number while a double holds its hundredths.
 */
export function beyondDouble({ kind, sql, type }: Column): Misfit | undefined {
  if (kind !== "decimal") return undefined;
  const loses = `case when length(${sql}::text) <= 15 then false when length(${sql}::text) > 300 then true
    else ${sql}::float8::text::numeric <> ${sql} end`;
  const why =
    "it has more digits than a double holds. For a number, round it or cast it to double precision in the model";
  if (type !== "numeric") return { when: loses, why };
  return { when: `(abs(${sql}) >= 1e13 or scale(${sql}) > 280) and ${loses}`, why, roundsWhen: loses };
}
