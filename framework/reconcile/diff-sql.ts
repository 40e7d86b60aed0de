import { normalText } from "./compare.ts";
import type { CommonForm } from "./diff-columns.ts";
import { reconcileSql } from "./reconcile-sql.ts";
import type { Field, FieldStatus, RecordStatus, Side } from "./reconciliation.ts";

export interface DiffQuery extends Readonly<Record<Side, string>> {
  readonly keys: readonly CommonForm[];
  readonly columns: readonly CommonForm[];
  readonly normalize: boolean;
  readonly tolerance: number | undefined;
  /** How many pairs of values, and how many keys, to give as examples. */
  readonly limit: number;
}

/** The one row that the query gives. Keys and values are text, so that no digit is lost. */
export interface DiffAnswer {
  readonly records: readonly { status: RecordStatus; count: number; keys: string[][] }[];
  readonly counts: readonly { place: number; status: FieldStatus; count: number; respelled: number }[];
  readonly commonest: readonly { place: number; a: string | null; b: string | null; count: number; key: string[] }[];
  /** How many keys stand on several rows of a side. */
  readonly repeated: number;
}

const MAX_SHAPE_CHARACTERS = 200;

function fieldOf({ kind, ours, theirs }: CommonForm, index: number, query: DiffQuery): Field {
  const name = `c${index}`;
  if (kind === "geometry") return { name, ours, theirs, compare: kind, tolerance: query.tolerance };
  // Under the C collation, upper() would leave accented letters alone.
  if (kind === "text" && query.normalize) {
    return { name, ours: `${ours} collate "default"`, theirs: `${theirs} collate "default"`, compare: kind };
  }
  return { name, ours, theirs, compare: kind === "number" ? kind : "exact" };
}

/** One row of `values`, in which only a differing pair is turned into text. */
function cellOf({ kind }: CommonForm, index: number): string {
  const status = `c${index}_status`;
  const shown = (side: Side): string => {
    const value = `${side}_c${index}`;
    const text = kind === "geometry" ? `st_asewkt(${value})` : `${value}::text`;
    return `case when ${status} not in ('agree', 'both_null') then ${text} end collate "C"`;
  };
  return `(${index}, ${status}, ${kind === "text"}, ${kind === "geometry"}, ${shown("ours")}, ${shown("theirs")})`;
}

/** Sums up a reconciliation in one statement, which needs no temporary table. */
export function diffSql(query: DiffQuery): string {
  const keys = query.keys.map(({ ours, theirs }, index) => ({ name: `k${index}`, ours, theirs }));
  const fields = query.columns.map((column, index) => fieldOf(column, index, query));
  const names = keys.map(({ name }) => name).join(", ");
  const key = `array[${query.keys.map(({ kind }, index) => (kind === "geometry" ? `st_asewkt(k${index})` : `k${index}::text`)).join(", ")}]`;
  // `values` needs a row even when only the keys are compared.
  const cells = query.columns.map(cellOf).join(",\n    ") || "(0, null::text, false, false, null::text, null::text)";
  const cut = (value: string): string =>
    `case when is_shape and length(${value}) > ${MAX_SHAPE_CHARACTERS} then left(${value}, ${MAX_SHAPE_CHARACTERS}) || '…' else ${value} end`;
  const [a, b] = [`a collate "default"`, `b collate "default"`];
  const respelled = `(upper(${a}) = upper(${b}) or ${normalText(a)} is not distinct from ${normalText(b)})`;
  const list = (rows: string): string => `(select coalesce(json_agg(item), '[]') from (${rows}) as item)`;
  return `with reconciled as materialized (
${reconcileSql({ ours: query.ours, theirs: query.theirs, keys, fields, gapsDiffer: true })}
),
pairs as (
  select place, cell.status, is_text, is_shape, a, b, count(*) as count, min(${key}) as key
  from reconciled, lateral (values
    ${cells}
  ) as cell (place, status, is_text, is_shape, a, b)
  where reconciled.status = 'both_differ' and cell.status not in ('agree', 'both_null')
  group by place, cell.status, is_text, is_shape, a, b
)
select
  ${list(`select status, count(*) as count,
      array(select to_json(${key}) from reconciled as example
        where totals.status in ('both_differ', 'ours_only', 'theirs_only') and example.status = totals.status
        order by ${names} limit ${query.limit}) as keys
    from reconciled as totals group by status`)} as records,
  ${list(`select place, status, sum(count) as count,
      coalesce(sum(count) filter (where is_text and ${respelled}), 0) as respelled
    from pairs group by place, status`)} as counts,
  ${list(`select place, ${cut("a")} as a, ${cut("b")} as b, count, key
    from (select *, row_number() over (partition by place order by count desc, a, b) as rank from pairs) as ranked
    where rank <= ${query.limit} order by place, rank`)} as commonest,
  (select count(*)::float8 from (select from reconciled where status not like '%unidentified'
    group by ${names} having count(*) > 1) as repeated) as repeated`;
}
