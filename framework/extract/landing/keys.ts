import type { SnapshotColumn } from "../snapshot.ts";
import { counted, type Landing } from "./landing.ts";
import { columnList } from "./stage.ts";

/** What is wrong with the key among the rows of `from` (SQL), for the user. All such rows are kept. */
export async function findKeyFaults(
  { connection }: Landing,
  from: string,
  key: readonly SnapshotColumn[],
): Promise<string[]> {
  const columns = columnList(key);
  const { rows } = await connection.query<{ nulls: number; repeats: number; repeating: number; example: string }>(
    `select coalesce(sum(n) filter (where is_null), 0)::float8 as nulls,
       count(*) filter (where not is_null)::float8 as repeats,
       coalesce(sum(n) filter (where not is_null), 0)::float8 as repeating,
       left(min(spelled) filter (where not is_null), 80) as example
     from (
       select count(*) as n, num_nulls(${columns}) > 0 as is_null, concat_ws(', ', ${columns}) as spelled
       from ${from} group by ${columns} having count(*) > 1 or num_nulls(${columns}) > 0
     ) as faulty`,
  );
  const { nulls, repeats, repeating, example } = rows[0] as (typeof rows)[number];
  const name = `Key (${key.map(({ rawName }) => rawName).join(", ")})`;
  const repeated = `${counted(repeats, "repeated value")} in ${counted(repeating, "row")}, such as ${example}`;
  return [
    ...(nulls > 0 ? [`${name} is null in ${counted(nulls, "row")}. They are kept.`] : []),
    ...(repeats > 0 ? [`${name} has ${repeated}. They are kept.`] : []),
  ];
}
