import { dump } from "js-yaml";
import { formatDialect, postgresql } from "sql-formatter";
import type { StagedColumn } from "./columns.ts";
import { needsQuotes } from "./names.ts";
import { asTemplateText, identifier } from "./quote.ts";
import type { RawTable } from "./raw-table.ts";

export interface StagingModel {
  readonly name: string;
  readonly sourceName: string;
  readonly tableName: string;
  readonly table: RawTable;
  readonly columns: readonly StagedColumn[];
}

export const IS_CURRENT = "_valid_to is null";

/** With only the clauses that a staging model has, so that a column named `comment` or `set` is laid out as a column. */
const DIALECT = {
  ...postgresql,
  tokenizerOptions: { ...postgresql.tokenizerOptions, reservedClauses: ["FROM", "WHERE"] },
};

const WARN = { config: { severity: "warn" } };

function sourceCall({ sourceName, tableName }: StagingModel): string {
  const quoted = (name: string): string => (/^[\w -]+$/.test(name) ? `'${name}'` : JSON.stringify(name));
  return `source(${quoted(sourceName)}, ${quoted(tableName)})`;
}

export function modelSql(model: StagingModel): string {
  const items = model.columns.map(({ name, expression }) =>
    expression === identifier(name) ? expression : `${expression} as ${identifier(name)}`,
  );
  const sql = `select ${items.join(", ")} from $1 ${model.table.hasHistory ? `where ${IS_CURRENT}` : ""}`;
  const params = { 1: `{{ ${sourceCall(model)} }}` };
  return `${formatDialect(sql, { dialect: DIALECT, tabWidth: 4, expressionWidth: 100, params })}\n`;
}

export function modelYaml(model: StagingModel): string {
  const { table } = model;
  const key = table.key.flatMap((rawName) => model.columns.find((column) => column.rawName === rawName) ?? []);
  const hasKey = key.length === table.key.length;
  const input = table.hasHistory ? { relation: sourceCall(model), where: IS_CURRENT } : sourceCall(model);
  const tests: object[] = [
    { rows_conserved: { name: `rows_conserved_${model.name}`, arguments: { inputs: [input] } } },
  ];
  // Dirty data is no fault in the code, so the key's tests only warn.
  if (hasKey && key.length > 1) {
    const row = `(${key.map((column) => identifier(column.name)).join(", ")})`;
    tests.push({ unique: { name: `unique_${model.name}_key`, arguments: { column_name: row }, ...WARN } });
  }
  const columns = model.columns.map((column) => {
    const isKey = hasKey && key.includes(column);
    const columnTests = [
      ...(isKey && key.length === 1 ? [{ unique: WARN }] : []),
      ...(isKey ? [{ not_null: WARN }] : []),
      ...(column.srid ? [{ srid: { arguments: { srid: column.srid } } }] : []),
    ];
    return {
      name: column.name,
      ...(needsQuotes(column.name) && { quote: true }),
      ...described(column.description),
      ...(columnTests.length > 0 && { data_tests: columnTests }),
    };
  });
  const properties = { name: model.name, ...described(table.description), data_tests: tests, columns };
  return dump({ version: 2, models: [properties] }, { lineWidth: 120, noRefs: true });
}

function described(text: string): { description?: string } {
  const plain = text.replace(/\r\n?/g, "\n").replaceAll("\0", "").trim();
  return plain === "" ? {} : { description: asTemplateText(plain) };
}
