import { quoteIdentifier, quoteRelation } from "../../../database/quote.ts";
import { storedName } from "../../../database/stored-name.ts";
import { columnNamed, type TableColumn } from "../columns/table-columns.ts";
import type { Job } from "../materialization.ts";
import { refusal } from "../steps.ts";
import { type KeyPart, keyPartsFrom, selectNullParts } from "../unique-key.ts";
import { missingOwnColumns, SOURCE, type Versioning } from "./versions.ts";

/** Within each of these families of types, Postgres rounds on assignment without a word. */
const ROUNDING = [
  /^(?:smallint|integer|bigint|real|double precision|numeric(?:\(.*\))?)$/,
  /^(?:date|timestamp[^[]*)$/,
];

const SHOWN_KEYS = 10;

/** Refuses a source that has two rows with one key, since nothing says which is the next version. */
export async function checkKey(job: Job, expressions: readonly string[]): Promise<KeyPart[]> {
  const parts = expressions.join(", ");
  const [nulls, repeated] = await job.run(
    selectNullParts(expressions, SOURCE),
    `select count(*) over (), count(*), ${parts} from ${SOURCE} group by ${parts} having count(*) > 1 order by 2 desc limit ${SHOWN_KEYS}`,
  );
  const rows = repeated?.rows ?? [];
  if (rows.length === 0) return keyPartsFrom(expressions, nulls);
  const total = rows[0]?.[0];
  throw refusal(
    job,
    "data",
    `The snapshot '${job.node.name}' has ${total} duplicate ${total === "1" ? "key" : "keys"}.`,
    {
      details: rows.map(
        ([, count, ...values]) =>
          `${expressions.map((part, index) => `${part} = ${values[index]}`).join(", ")}: ${count} rows`,
      ),
      hint: "Make the query give one row for each unique_key, or add columns to the key. The history is unchanged.",
    },
  );
}

export function checkHistory(job: Job, versioning: Versioning, history: readonly TableColumn[]): void {
  const missing = missingOwnColumns(versioning, (column) => columnNamed(history, storedName(column)) !== undefined);
  if (missing.length === 0) return;
  throw refusal(job, "data", `${quoteRelation(job.target)} lacks the snapshot columns ${missing.join(", ")}.`, {
    hint: "If it holds this snapshot's history, add or rename those columns, or set snapshot_meta_column_names. Otherwise give the snapshot another name.",
  });
}

/** Refuses values that the history's older types would round, which would also make their rows change on every run. */
export async function checkTypes(
  job: Job,
  source: readonly TableColumn[],
  history: readonly TableColumn[],
): Promise<void> {
  for (const { name, type } of source) {
    const kept = columnNamed(history, name)?.type ?? type;
    if (kept === type || !ROUNDING.some((family) => family.test(kept) && family.test(type))) continue;
    const column = quoteIdentifier(name);
    const [rounded] = await job.run(`select ${column} from ${SOURCE} where ${column}::${kept} <> ${column} limit 1`);
    const value = rounded?.rows[0]?.[0];
    if (value === undefined) continue;
    throw refusal(
      job,
      "data",
      `Column ${name} of the snapshot '${job.node.name}' is ${kept}, which cannot hold ${value}.`,
      {
        hint: `Cast it in the query, or run: alter table ${quoteRelation(job.target)} alter ${column} type ${type};`,
      },
    );
  }
}
