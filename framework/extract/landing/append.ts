import { countRows } from "../store/raw-table.ts";
import type { Merge } from "./history.ts";
import type { Change, Landing } from "./landing.ts";
import { recordHash } from "./record-hash.ts";
import { columnList } from "./stage.ts";

/** Adds the staged rows. An incremental source sends again the rows that tie with its watermark, which `onlyNew` drops. */
export async function appendRows({ connection }: Landing, merge: Merge, onlyNew: boolean): Promise<Change> {
  const { into, stage, loaded, loadedAt } = merge;
  const [columns, hash] = [columnList(loaded), recordHash(loaded)];
  const rows = onlyNew
    ? `(select *, ${hash} as _record_hash from ${stage.name}) as staged where not exists (
         select from (select ${hash} as hash from ${into}) as stored where stored.hash = staged._record_hash)`
    : stage.name;
  const [result] = await connection.execute(
    `insert into ${into} (${columns}, _loaded_at) select ${columns}, ${loadedAt} from ${rows}`,
  );
  return { added: result?.rowCount ?? 0, removed: 0, total: await countRows(connection, into) };
}
