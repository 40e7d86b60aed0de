import pg from "pg";
import type { Connection } from "../../database/connection.ts";

const BATCH_ROWS = 10_000;
const { INT8, DATE, TIMESTAMP } = pg.types.builtins;

/** pg's decoding, but a big integer is a number where that is exact, and what has no time zone is not given this machine's. */
function decoderOf(typeOid: number): (text: string) => unknown {
  if (typeOid === Number(INT8)) return (text) => (Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text));
  if (typeOid === Number(DATE) || typeOid === Number(TIMESTAMP)) return String;
  return pg.types.getTypeParser(typeOid) as (text: string) => unknown;
}

/** Streams a query through a cursor, which leaves the connection free for other statements between batches. */
export async function* readBatches<Row>(
  connection: Connection,
  cursor: { readonly name: string; readonly outlivesCommit: boolean },
  sql: string,
  parameters?: readonly unknown[],
): AsyncIterable<Row[]> {
  await connection.query(
    `declare ${cursor.name} no scroll cursor ${cursor.outlivesCommit ? "with hold " : ""}for ${sql}`,
    parameters,
  );
  try {
    for (;;) {
      const [{ fields, rows } = { fields: [], rows: [] }] = await connection.execute(
        `fetch ${BATCH_ROWS} from ${cursor.name}`,
      );
      const columns = fields.map(({ name, typeOid }) => ({ name, decode: decoderOf(typeOid) }));
      const records = rows.map((row) => {
        const record: Record<string, unknown> = {};
        for (const [index, { name, decode }] of columns.entries()) {
          const text = row[index] as string | null;
          record[name] = text === null ? null : decode(text);
        }
        return record as Row;
      });
      if (records.length > 0) yield records;
      if (records.length < BATCH_ROWS) return;
    }
  } finally {
    if (connection.transactionStatus === "open") await connection.execute(`close ${cursor.name}`);
  }
}
