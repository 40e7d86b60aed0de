import { isAbsent, sortValue } from "./compare.ts";
import { type Field, type Merge, type Reconciliation, type Side, SIDES } from "./reconciliation.ts";

// Between the inputs and the result, columns go by position, so that no name of the user's can clash with ours.
export const keyColumn = (index: number): string => `key_${index + 1}`;
export const valueColumn = (index: number): string => `value_${index + 1}`;

interface Column {
  readonly field: Field;
  readonly name: string;
}

function columnsOf({ fields }: Reconciliation, side: Side): Column[] {
  return fields.flatMap((field, index) => (field[side] === undefined ? [] : [{ field, name: valueColumn(index) }]));
}

export function keysOf({ keys }: Reconciliation): string[] {
  return keys.map((_, index) => keyColumn(index));
}

function inputOf(plan: Reconciliation, side: Side): string {
  const keys = plan.keys.map((key, index) => `${key[side]} as ${keyColumn(index)}`);
  const values = columnsOf(plan, side).map(({ field, name }) => {
    const isCast = field.compare === "text" || field.compare === "geometry";
    return `${isCast ? `(${field[side]})::${field.compare}` : field[side]} as ${name}`;
  });
  return `reconcile_${side} as not materialized (
  select
    ${[...keys, ...values].join(",\n    ")}
  from ${plan[side]}
)`;
}

function isRepeated(plan: Reconciliation): string {
  const same = keysOf(plan).map((key) => `repeated.${key} = input.${key}`);
  return `exists (select from reconcile_repeated as repeated where ${same.join(" and ")})`;
}

function merged({ field, name }: Column, fallback: Merge): string {
  const merge = field.merge ?? (field.compare === "geometry" ? "union" : fallback);
  if (merge === "sum") return `sum(${name})`;
  if (merge === "union")
    return `case count(*) when 1 then (array_agg(${name}))[1] else st_union(st_makevalid(${name})) end`;
  // Unlike min(), this takes any type that sorts, and picks the same text on both sides whatever its case.
  const order = `${sortValue(field, name)}${merge === "max" ? " desc" : ""}, ${name}`;
  return `(array_agg(${name} order by ${order}) filter (where not ${isAbsent(field, name)}))[1]`;
}

function mergedRepeats(plan: Reconciliation, side: Side, merge: Merge): string {
  const keys = keysOf(plan).join(", ");
  const columns = [keys, ...columnsOf(plan, side).map((column) => merged(column, merge)), "count(*), 1"];
  return `select\n    ${columns.join(",\n    ")}\n  from reconcile_${side} as input where ${isRepeated(plan)} group by ${keys}`;
}

/** The rows whose key repeats, each with its compared values as one text, and numbered among its exact copies. */
function copiesOf(plan: Reconciliation, side: Side): string {
  const values = columnsOf(plan, side)
    .filter(({ field }) => field.compare !== "none" && field.drift !== "true" && field.incomparable !== "true")
    .map(({ field, name }) => sortValue(field, name));
  return `reconcile_${side}_copies as (
  select *, row_number() over (partition by ${keysOf(plan).join(", ")}, content) as copy
  from (select *, row(${values.join(", ")})::text collate "C" as content from reconcile_${side} as input where ${isRepeated(plan)}) as repeats
)`;
}

/** Rows with a twin on the other side come first, in the same order on both, so each meets its twin. */
function pairedRepeats(plan: Reconciliation, side: Side): string {
  const keys = keysOf(plan).join(", ");
  const columns = [keys, ...columnsOf(plan, side).map(({ name }) => `own.${name}`)];
  return `select ${columns.join(", ")}, 1, row_number() over (partition by ${keys} order by twin.copy is null, content)
  from reconcile_${side}_copies as own
  left join reconcile_${side === "ours" ? "theirs" : "ours"}_copies as twin using (${keys}, content, copy)`;
}

function repeatedKeys(plan: Reconciliation): string {
  const keys = keysOf(plan).join(", ");
  // Postgres expects a third of the groups to pass `count(*) > 1`, and would sort both inputs; it expects few to pass
  // this. The nulls match nothing, and keep it from expecting so few that it tries a nested loop.
  const repeated = (side: Side): string =>
    `select ${keys} from reconcile_${side} group by ${keys} having (count(*) > 1)::int = 1`;
  return `reconcile_repeated as materialized (
  ${SIDES.map(repeated).join("\n  union\n  ")}
  union all
  select ${plan.keys.map(() => "null").join(", ")} from generate_series(1, 1000)
)`;
}

function recordsOf(plan: Reconciliation, side: Side): string[] {
  const columns = [...keysOf(plan), ...columnsOf(plan, side).map(({ name }) => name), "row_count", "place"];
  return [
    `reconcile_${side}_singles as (
  select *, 1::bigint as row_count from reconcile_${side} as input where not ${isRepeated(plan)}
)`,
    `reconcile_${side}_repeats (${columns.join(", ")}) as (
  ${plan.merge ? mergedRepeats(plan, side, plan.merge) : pairedRepeats(plan, side)}
)`,
  ];
}

/**
 * The CTEs that divide each side into `reconcile_<side>_singles`, whose key repeats on neither side, and
 * `reconcile_<side>_repeats`, in which key and `place` are unique. So only the few repeats are sorted or grouped.
 * A null key equals nothing, which makes its row a single.
 */
export function recordCtes(plan: Reconciliation): string[] {
  return [
    ...SIDES.map((side) => inputOf(plan, side)),
    repeatedKeys(plan),
    ...(plan.merge ? [] : SIDES.map((side) => copiesOf(plan, side))),
    ...SIDES.flatMap((side) => recordsOf(plan, side)),
  ];
}
