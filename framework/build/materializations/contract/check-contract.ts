import type { Field } from "../../../database/connection.ts";
import { sql, type Statement } from "../../statement.ts";
import type { Job } from "../materialization.ts";
import { headerOf, refusal } from "../steps.ts";
import { columnName, declaredType } from "./definition.ts";

/** Types that dbt does not tell apart, by oid. Sizes and precisions are never compared. */
const TYPE_FAMILIES = [
  [21, 23], // smallint, integer
  [700, 701], // real, double precision
  [18, 19, 25, 1042, 1043], // "char", name, text, char, varchar
  [1083, 1266], // time, timetz
  [1005, 1007], // and arrays of each
  [1021, 1022],
  [1002, 1003, 1009, 1014, 1015],
  [1183, 1270],
];

function familyOf({ typeOid }: Field): number {
  return TYPE_FAMILIES.find((family) => family.includes(typeOid))?.[0] ?? typeOid;
}

interface Mismatch {
  readonly name: string;
  readonly found: Field | undefined;
  readonly declared: Field | undefined;
}

function mismatchesOf(found: readonly Field[], declared: readonly Field[]): Mismatch[] {
  return [...new Set([...found, ...declared].map(({ name }) => name))]
    .map((name) => ({
      name,
      found: found.find((field) => field.name === name),
      declared: declared.find((field) => field.name === name),
    }))
    .filter((pair) => !pair.found || !pair.declared || familyOf(pair.found) !== familyOf(pair.declared));
}

async function describeMismatches(job: Job, mismatches: readonly Mismatch[]): Promise<string[]> {
  const typeOf = (field: Field | undefined): string => (field ? `format_type(${field.typeOid}, null)` : "''");
  const results = await job.run(
    ...mismatches.map(({ found, declared }) => `select ${typeOf(found)}, ${typeOf(declared)}`),
  );
  return mismatches.map(({ name, found, declared }, index) => {
    const [foundType, declaredType] = results[index]?.rows[0] ?? [];
    if (!found) return `${name}: missing in the model (the contract says ${declaredType})`;
    if (!declared) return `${name}: missing in the contract (the model gives ${foundType})`;
    return `${name}: data type mismatch (the model gives ${foundType}, the contract says ${declaredType})`;
  });
}

export function hasContract(job: Job): boolean {
  return job.node.resourceType === "model" && job.node.config.contract.enforced;
}

/** Under an enforced contract, refuses a query whose columns are not the declared ones. It reads no row. */
export async function checkContract(job: Job, query: Statement): Promise<void> {
  if (!hasContract(job)) return;
  const declared = job.node.columns.map(
    (column) => `cast(null as ${declaredType(job, column)}) as ${columnName(column)}`,
  );
  const results = await job.run(
    ...headerOf(job),
    sql`select * from (\n${query}\n) as model limit 0`,
    `select ${declared.join(", ")} limit 0`,
  );
  const mismatches = mismatchesOf(results.at(-2)?.fields ?? [], results.at(-1)?.fields ?? []);
  if (mismatches.length === 0) return;
  throw refusal(job, "data", `Model '${job.node.name}' does not match its enforced contract.`, {
    details: await describeMismatches(job, mismatches),
    hint: "Make the name and data_type of each column in the YAML agree with the model's SQL.",
  });
}
