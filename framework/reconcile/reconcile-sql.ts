import { MAX_IDENTIFIER_BYTES, quoteIdentifier } from "../database/quote.ts";
import { TsdbtError } from "../errors/error.ts";
import { agree, isAbsent } from "./compare.ts";
import { type Field, type FieldStatus, type Reconciliation, type Side, SIDES } from "./reconciliation.ts";
import { keyColumn, keysOf, recordCtes, valueColumn } from "./records.ts";

/** The columns that count a record's fields by status. */
const COUNTS: Readonly<Record<string, FieldStatus>> = {
  disagreements: "disagree",
  drifts: "drift",
  ours_gaps: "ours_absent",
  theirs_gaps: "theirs_absent",
};

const valueName = (side: Side, field: Field): string => quoteIdentifier(`${side}_${field.name}`);
const statusName = (field: Field): string => quoteIdentifier(`${field.name}_status`);
const sidesOf = (field: Field): Side[] => SIDES.filter((side) => field[side] !== undefined);

function joined(plan: Reconciliation): string {
  const { keys, fields } = plan;
  const columns = [
    ...keys.map(({ name }, index) => `${keyColumn(index)} as ${quoteIdentifier(name)}`),
    ...SIDES.map((side) => `coalesce(${side}.row_count, 0) as ${side}_rows`),
    ...fields.flatMap((field, index) =>
      sidesOf(field).map((side) => `${side}.${valueColumn(index)} as ${valueName(side, field)}`),
    ),
  ];
  const join = (part: string, on: readonly string[]): string => `select
    ${columns.join(",\n    ")}
  from reconcile_ours_${part} as ours
  full join reconcile_theirs_${part} as theirs using (${on.join(", ")})`;
  return `reconcile_joined as (
  ${join("singles", keysOf(plan))}
  union all
  ${join("repeats", [...keysOf(plan), "place"])}
)`;
}

function fieldStatus(field: Field): string {
  const [ours, theirs] = [valueName("ours", field), valueName("theirs", field)];
  const cases: [condition: string | undefined, FieldStatus][] = [
    [field.incomparable, "incomparable"],
    [`${isAbsent(field, ours)} and ${isAbsent(field, theirs)}`, "both_null"],
    [isAbsent(field, ours), "ours_absent"],
    [isAbsent(field, theirs), "theirs_absent"],
    [agree(field, ours, theirs), "agree"],
    [field.drift, "drift"],
  ];
  const lines = cases.flatMap(([condition, status]) => (condition ? [`when ${condition} then '${status}'`] : []));
  return `case
      when ours_rows = 0 or theirs_rows = 0 then null
      ${lines.join("\n      ")}
      else 'disagree'
    end as ${statusName(field)}`;
}

function recordStatus({ keys, gapsDiffer }: Reconciliation): string {
  const hasNoKey = `num_nulls(${keys.map(({ name }) => quoteIdentifier(name)).join(", ")}) > 0`;
  return `case
    when theirs_rows = 0 then case when ${hasNoKey} then 'ours_unidentified' else 'ours_only' end
    when ours_rows = 0 then case when ${hasNoKey} then 'theirs_unidentified' else 'theirs_only' end
    when disagreements${gapsDiffer ? " + ours_gaps + theirs_gaps" : ""} > 0 then 'both_differ'
    else 'both_match'
  end as status`;
}

function checkNames(columns: readonly string[]): void {
  for (const [index, column] of columns.entries()) {
    const isTooLong = Buffer.byteLength(column.slice(1, -1)) > MAX_IDENTIFIER_BYTES;
    if (!isTooLong && columns.indexOf(column) === index) continue;
    const problem = isTooLong ? `longer than ${MAX_IDENTIFIER_BYTES} bytes` : "there twice";
    throw new TsdbtError("template", `The reconciliation's column ${column} would be ${problem}.`, {
      hint: "Give the field or key another name, and name its columns under `ours` and `theirs`.",
    });
  }
}

/** One query with a row for each record of either side. docs/diff.md lists its columns. */
export function reconcileSql(plan: Reconciliation): string {
  const compared = plan.fields.filter(({ compare }) => compare !== "none");
  const counts = Object.entries(COUNTS).map(([name, status]) => {
    const terms = compared.map((field) => `((${statusName(field)} = '${status}') is true)::int`);
    return `${terms.join(" + ") || "0"} as ${name}`;
  });
  const keys = plan.keys.map(({ name }) => quoteIdentifier(name));
  const rest = [
    ...["ours_rows", "theirs_rows", ...Object.keys(COUNTS)].map(quoteIdentifier),
    ...plan.fields.flatMap((field) => [
      ...sidesOf(field).map((side) => valueName(side, field)),
      ...(compared.includes(field) ? [statusName(field)] : []),
    ]),
  ];
  checkNames([...keys, '"status"', ...rest]);
  const ctes = [
    ...recordCtes(plan),
    joined(plan),
    // Without `offset 0`, each comparison would be made again for every count that reads it.
    `reconcile_compared as (\n  select\n    ${["*", ...compared.map(fieldStatus)].join(",\n    ")}\n  from reconcile_joined\n  offset 0\n)`,
    `reconcile_counted as (\n  select\n    *,\n    ${counts.join(",\n    ")}\n  from reconcile_compared\n)`,
  ];
  return `with ${ctes.join(",\n\n")}

select
  ${[...keys, recordStatus(plan), ...rest].join(",\n  ")}
from reconcile_counted`;
}
