import type { Column } from "../../source.ts";
import { meaningOf } from "./label.ts";
import type { Variable, Variables } from "./variables.ts";

/** What a column's `meta.census` holds, for staging models. */
export type CensusMeta =
  | { readonly role: "geography" }
  | { readonly role: "measure"; readonly code: string; readonly concept: string; readonly since?: number };

/** One column: a variable, in the vintages in which it has one meaning. */
export interface Measure {
  readonly column: Column;
  readonly code: string;
  readonly vintages: Set<number>;
}

/** A code can be given to another figure in a later vintage. Each meaning gets a column, so that none are mixed. */
export function measuresOf(byVintage: ReadonlyMap<number, Variables>, warn: (message: string) => void): Measure[] {
  const byCode = new Map<string, Map<string, Measure>>();
  for (const [vintage, variables] of byVintage) {
    for (const [code, variable] of variables) {
      const meanings = byCode.get(code) ?? new Map<string, Measure>();
      const meaning = /\d/.test(code) ? meaningOf(variable.label) : "";
      const since = meanings.size === 0 ? undefined : vintage;
      const measure = meanings.get(meaning) ?? { column: columnOf(code, variable, since), code, vintages: new Set() };
      measure.vintages.add(vintage);
      byCode.set(code, meanings.set(meaning, measure));
    }
  }
  const measures = [...byCode.values()].flatMap((meanings) => [...meanings.values()]);
  const split = measures.filter(({ column, code }) => column.name !== code).map(({ column }) => column.name);
  if (split.length > 0) {
    const listed = split.length > 3 ? `${split.slice(0, 3).join(", ")} and ${split.length - 3} more` : split.join(", ");
    warn(`Some labels change between vintages, so their later figures have columns of their own: ${listed}.`);
  }
  return measures;
}

function columnOf(code: string, variable: Variable, since: number | undefined): Column {
  const { label, concept = "", predicateType = "" } = variable;
  const census: CensusMeta = { role: "measure", code, concept, since };
  // Old vintages give no types, and `int` variables do hold fractions.
  const isNumber = /^(int|long|float)$/.test(predicateType) || (predicateType === "" && /\dP?[EM]$/.test(code));
  return {
    name: since === undefined ? code : `${code}_${since}`,
    type: isNumber ? "numeric" : "text",
    // Some vintages put marks such as (X) among the numbers, and then the column becomes text.
    ...(isNumber && { inferred: true }),
    label,
    meta: { census },
  };
}
