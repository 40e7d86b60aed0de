import { fitName } from "../database/publish/names.ts";
import type { CensusMeta } from "../extract/sources/census/measures.ts";
import { censusNames } from "./census-names.ts";
import { claimName, cleanName, wordsOf } from "./names.ts";
import { identifier, literal } from "./quote.ts";
import type { RawColumn, RawTable } from "./raw-table.ts";

/** One column of a staging model. */
export interface StagedColumn {
  readonly name: string;
  readonly expression: string;
  readonly description: string;
  /** The raw column that it stands for, unless it is derived. */
  readonly rawName?: string;
  readonly srid?: number;
}

/** What the Census Bureau publishes in place of a figure that it has not got. */
const CENSUS_SENTINELS = [-222222222, -333333333, -555555555, -666666666, -888888888, -999999999];

/**
 * Casts that hold a declared type for downstream models, should the publisher change it. Narrow types have none, since
 * a cast to `integer` or `date` would then cut values silently.
 */
const PINNED_TYPES: Readonly<Record<string, string>> = {
  numeric: "numeric",
  "double precision": "double precision",
  "timestamp without time zone": "timestamp",
  "timestamp with time zone": "timestamptz",
  uuid: "uuid",
  jsonb: "jsonb",
};

export function stageColumns(table: RawTable): StagedColumn[] {
  const taken = new Set(table.isExtracted ? ["_loaded_at"] : []);
  // A column whose name is clean already keeps it, whatever else would be cleaned to the same.
  const keepsName = (column: RawColumn): number => Number(nameChoices(column)[0] === column.rawName);
  const byClaim = table.columns.toSorted((a, b) => keepsName(b) - keepsName(a));
  const names = new Map(byClaim.map((column) => [column, claimName(taken, ...nameChoices(column))]));

  const levels = table.columns.filter((column) => censusMetaOf(column)?.role === "geography");
  const staged = table.columns.flatMap((column) => {
    const name = names.get(column) ?? column.rawName;
    const { rawName, srid } = column;
    const columns: StagedColumn[] = [
      { name, rawName, srid, expression: expressionOf(column, table), description: descriptionOf(column, name) },
    ];
    if (column.codedValues?.length) columns.push(labelColumn(column, name, taken));
    if (column === levels.at(-1) && levels.every((level) => table.key.includes(level.rawName))) {
      const expression = `concat(${levels.map((level) => identifier(level.rawName)).join(", ")})`;
      columns.push({ name: claimName(taken, "geoid"), expression, description: "The place's codes, joined." });
    }
    return columns;
  });
  const loadedAt = { name: "_loaded_at", expression: "_loaded_at", description: "When the row was loaded." };
  return table.isExtracted ? [...staged, loadedAt] : staged;
}

function censusMetaOf(column: RawColumn): CensusMeta | undefined {
  return column.meta?.census as CensusMeta | undefined;
}

function nameChoices(column: RawColumn): [string, ...string[]] {
  const census = censusMetaOf(column);
  if (census?.role === "measure") return censusNames({ ...census, label: column.label ?? "" });
  // The mark that sets a platform's own fields apart from the publisher's stays.
  if (/^_[a-z_]+$/.test(column.rawName) && column.volatile) return [column.rawName];
  return [cleanName(column.preferredName ?? column.name), cleanName(column.rawName)];
}

function expressionOf(column: RawColumn, table: RawTable): string {
  const raw = identifier(column.rawName);
  if (censusMetaOf(column)?.role === "measure" && /\d/.test(column.name)) {
    const sentinels = CENSUS_SENTINELS.map((sentinel) => (column.type === "text" ? `'${sentinel}'` : sentinel));
    return `case when ${raw} not in (${sentinels.join(", ")}) then ${raw} end`;
  }
  const cast = table.casts.get(column.rawName);
  if (cast && "read" in cast) return cast.read(raw);
  const pinned = column.inferred ? undefined : PINNED_TYPES[column.type];
  return pinned === undefined ? raw : `${raw}::${pinned}`;
}

function descriptionOf(column: RawColumn, name: string): string {
  const census = censusMetaOf(column);
  if (census?.role === "measure") {
    const label = column.label?.replace(/:?!!/g, " > ").replace(/:$/, "");
    return `${[census.concept, label].filter(Boolean).join(": ")} (${census.code})`;
  }
  const saysMore = column.label !== undefined && wordsOf(column.label).join("") !== name.replaceAll("_", "");
  return column.description?.trim() || (saysMore ? column.label : "");
}

/** Rows may hold codes that the publisher does not list. They keep their code, and have no label. */
function labelColumn(column: RawColumn, name: string, taken: Set<string>): StagedColumn {
  const codes = column.codedValues ?? [];
  const isNumeric = /int|numeric|double/.test(column.type) && codes.every(({ code }) => typeof code === "number");
  const cases = codes.map(
    ({ code, label }) => `when ${isNumeric ? code : literal(String(code))} then ${literal(label)}`,
  );
  const subject = identifier(column.rawName) + (isNumeric || column.type === "text" ? "" : "::text");
  return {
    name: claimName(taken, fitName(name.replace(/_$/, ""), "_label")),
    expression: `case ${subject} ${cases.join(" ")} end`,
    description: `The publisher's label for ${name}. Null for a code that it does not list.`,
  };
}
