import { fitName } from "../../../database/publish/names.ts";
import { quoteIdentifier, quoteRelation } from "../../../database/quote.ts";
import { storedName, storedRelation } from "../../../database/stored-name.ts";
import type { ColumnDoc, Constraint } from "../../../manifest/nodes.ts";
import type { Job } from "../materialization.ts";
import { refusal } from "../steps.ts";

export function columnName(column: ColumnDoc): string {
  return column.quote ? quoteIdentifier(column.name) : column.name;
}

export function declaredType(job: Job, column: ColumnDoc): string {
  if (!column.dataType) {
    throw refusal(job, "project", `The contract of '${job.node.name}' gives no type for column '${column.name}'.`, {
      hint: "An enforced contract needs a data_type on every column.",
    });
  }
  return job.node.config.contract.alias_types && column.dataType.toLowerCase() === "string" ? "text" : column.dataType;
}

function referenced(job: Job, { toId, toColumns = [], expression }: Constraint): string | undefined {
  if (toId === undefined) return expression;
  const columns = toColumns.length > 0 ? ` (${toColumns.join(", ")})` : "";
  if (toId === job.node.uniqueId) return quoteRelation(job.draft) + columns;
  const parent = job.project.nodes.get(toId);
  if (parent === undefined || !("relation" in parent)) return undefined;
  return quoteRelation(storedRelation(job.scope.redirect?.(toId)?.relation ?? parent.relation)) + columns;
}

/** `columns` is empty on a column, and the parenthesized list on the table. */
function constraintBody(job: Job, constraint: Constraint, columns: string): string | undefined {
  const { type, expression = "" } = constraint;
  switch (type) {
    case "not_null":
    case "unique":
    case "primary_key":
      return `${type.replace("_", " ")} ${expression} ${columns}`;
    case "check":
      return expression && `check (${expression})`;
    case "custom":
      return expression;
    case "foreign_key": {
      const parent = referenced(job, constraint);
      return parent && `${columns && `foreign key ${columns} `}references ${parent}`;
    }
  }
}

const NAME_ENDINGS: Partial<Record<Constraint["type"], string>> = {
  primary_key: "pkey",
  unique: "key",
  check: "check",
  foreign_key: "fkey",
};

/**
 * The name that Postgres would give a constraint on the target, where it would name it after the draft.
 * An index's name may be taken in the schema, so one short enough to be renamed on publishing is left to Postgres.
 */
function finalName(job: Job, { type }: Constraint, columns: readonly string[], taken: Set<string>): string | undefined {
  const ending = NAME_ENDINGS[type];
  if (ending === undefined) return undefined;
  const parts = type === "primary_key" ? [] : columns.map(storedName);
  const onDraft = [job.draft.identifier, ...parts, ending].join("_");
  if ((type === "primary_key" || type === "unique") && fitName(onDraft) === onDraft) return undefined;
  for (let repeat = 0; ; repeat++) {
    const name = fitName([job.target.identifier, ...parts].join("_"), `_${ending}${repeat || ""}`);
    if (taken.has(name)) continue;
    taken.add(name);
    return quoteIdentifier(name);
  }
}

function constraintSql(job: Job, constraint: Constraint, taken: Set<string>, column?: ColumnDoc): string {
  const columns = column ? [columnName(column)] : (constraint.columns ?? []);
  const body = constraintBody(job, constraint, column ? "" : `(${columns.join(", ")})`);
  // As under dbt, only a constraint on the table takes the user's name, which a column's could repeat.
  const name = (column ? undefined : constraint.name) || finalName(job, constraint, columns, taken);
  if (body) return (name ? `constraint ${name} ` : "") + body.trim();
  throw refusal(job, "project", `A ${constraint.type} constraint of '${job.node.name}' is incomplete.`, {
    hint: constraint.type === "foreign_key" ? "Give it 'to' and 'to_columns'." : "Give it an 'expression'.",
  });
}

/** The contract's columns and constraints, as `create table` takes them. */
export function tableDefinition(job: Job): string {
  const { node } = job;
  const onTable = node.resourceType === "model" ? node.constraints : [];
  const taken = new Set(onTable.flatMap(({ name }) => (name ? [storedName(name)] : [])));
  // Before version 18, Postgres takes `not null` only on a column.
  const required = onTable.filter(({ type }) => type === "not_null").flatMap(({ columns = [] }) => columns);
  return [
    ...node.columns.map((column) =>
      [
        columnName(column),
        declaredType(job, column),
        ...column.constraints.map((constraint) => constraintSql(job, constraint, taken, column)),
        ...(required.includes(column.name) ? ["not null"] : []),
      ].join(" "),
    ),
    ...onTable.filter(({ type }) => type !== "not_null").map((constraint) => constraintSql(job, constraint, taken)),
  ].join(",\n");
}
