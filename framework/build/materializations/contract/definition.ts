import { quoteIdentifier, quoteRelation } from "../../../database/quote.ts";
import { storedRelation } from "../../../database/stored-name.ts";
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

function constraintSql(job: Job, constraint: Constraint, columns = ""): string {
  const body = constraintBody(job, constraint, columns);
  if (body) return body.trim();
  throw refusal(job, "project", `A ${constraint.type} constraint of '${job.node.name}' is incomplete.`, {
    hint: constraint.type === "foreign_key" ? "Give it 'to' and 'to_columns'." : "Give it an 'expression'.",
  });
}

/** The contract's columns and constraints, as `create table` takes them. */
export function tableDefinition(job: Job): string {
  const { node } = job;
  const onTable = node.resourceType === "model" ? node.constraints : [];
  // Before version 18, Postgres takes `not null` only on a column.
  const required = onTable.filter(({ type }) => type === "not_null").flatMap(({ columns = [] }) => columns);
  return [
    ...node.columns.map((column) =>
      [
        columnName(column),
        declaredType(job, column),
        ...column.constraints.map((constraint) => constraintSql(job, constraint)),
        ...(required.includes(column.name) ? ["not null"] : []),
      ].join(" "),
    ),
    ...onTable
      .filter(({ type }) => type !== "not_null")
      .map((constraint) => {
        const name = constraint.name ? `constraint ${constraint.name} ` : "";
        return name + constraintSql(job, constraint, `(${(constraint.columns ?? []).join(", ")})`);
      }),
  ].join(",\n");
}
