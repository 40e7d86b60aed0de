import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readColumns } from "../../database/catalog.ts";
import { fitName } from "../../database/publish/names.ts";
import { isRefusal } from "../../database/publish/refusals.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../../database/quote.ts";
import { withSavepoint } from "../../database/savepoint.ts";
import { storedRelation } from "../../database/stored-name.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { Job } from "../materializations/materialization.ts";
import type { Run } from "../run.ts";
import { textOf } from "../statement.ts";
import { replaceFailures } from "../tests/store-failures.ts";
import { type CompiledTest, failingRows, storesFailures } from "../tests/test-sql.ts";

/** For a test that does not ask to store its failures. */
export const MAX_STORED_ROWS = 10_000;

/** Failing rows, taken out of the transaction that is about to be rolled back. */
export interface HeldRows {
  readonly columns: string;
  readonly isCut: boolean;
  /** It has no name, so a kill leaves nothing behind. */
  readonly file: FileHandle;
}

type Place = Pick<Job, "connection" | "target">;

export async function holdRows(run: Run, place: Place, test: CompiledTest): Promise<HeldRows | undefined> {
  const { connection, target } = place;
  const held = { schema: target.schema, identifier: fitName(target.identifier, "__tsdbt_failing") };
  const name = quoteRelation(held);
  const limit = storesFailures(test.node, run.invocation) ? "all" : MAX_STORED_ROWS;
  try {
    return await withSavepoint(connection, async () => {
      const [made] = await connection.execute(
        `create unlogged table ${name} as select * from (\n${textOf(failingRows(test))}\n) as failing limit ${limit}`,
      );
      const columns = (await readColumns(connection, held)).map(
        (column) => `${quoteIdentifier(column.name)} ${column.type}`,
      );
      const path = join(tmpdir(), `tsdbt-${randomUUID()}`);
      const file = await open(path, "wx+", 0o600);
      await unlink(path);
      await writeFile(file, connection.copyTo(`copy ${name} to stdout`));
      await connection.execute(`drop table ${name}`);
      return { columns: columns.join(", "), isCut: made?.rowCount === limit, file };
    });
  } catch (error) {
    // Such as two columns of one name, which no table can hold.
    if (!isRefusal(error)) throw error;
    return undefined;
  }
}

/** Stores rows in the audit schema or, for a role that may not make that, beside the model. Then it lets them go. */
export async function storeRows(
  run: Run,
  { connection, target }: Place,
  test: CompiledTest,
  { columns, file }: HeldRows,
): Promise<RelationName | undefined> {
  const usual = storedRelation(test.node.relation);
  try {
    for (const table of [usual, { schema: target.schema, identifier: fitName(usual.identifier, "__failures") }]) {
      try {
        await replaceFailures(run, connection, table, async (draft) => {
          await connection.execute(`create table ${draft} (${columns})`);
          await connection.copyFrom(`copy ${draft} from stdin`, file.createReadStream({ start: 0, autoClose: false }));
        });
        return table;
      } catch (error) {
        if (!(error instanceof TsdbtError) || error.code !== "database") throw error;
      }
    }
    return undefined;
  } finally {
    await file.close();
  }
}
