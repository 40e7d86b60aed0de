import { didYouMean } from "../../../errors/suggest.ts";
import { reconcileSql } from "../../../reconcile/reconcile-sql.ts";
import { COMPARISONS, type Field, MERGES, type Paired, SIDES } from "../../../reconcile/reconciliation.ts";
import { storedName } from "../../../database/stored-name.ts";
import { entriesOf, isAbsent, isSet, textList } from "../../objects/arguments.ts";
import { Dict } from "../../values/collections.ts";
import { fault } from "../../values/fault.ts";
import { toText } from "../../values/text.ts";
import { Undefined, type Value } from "../../values/value.ts";
import { type BuiltInMacros, plain } from "./define.ts";

const FIELD_SETTINGS = ["compare", ...SIDES, "tolerance", "merge", "drift", "incomparable", "meta"];

function oneOf<const Word extends string>(words: readonly Word[], value: Value | undefined, what: string): Word {
  const text = isAbsent(value) ? "" : toText(value);
  const word = words.find((it) => it === text);
  if (word !== undefined) return word;
  throw fault(`reconcile(): ${what} must be one of ${words.join(", ")}, not '${text}'`, didYouMean(text, words));
}

function sqlOf(value: Value, what: string): string {
  if (value instanceof Undefined) throw value.toError();
  const sql = value === null || typeof value === "boolean" ? "" : toText(value);
  if (sql.trim() === "") throw fault(`reconcile(): ${what} must be SQL text`);
  return sql;
}

function settingsOf(value: Value, known: readonly string[], owner: string): Map<string, Value> {
  const settings = new Map(entriesOf(value));
  for (const name of settings.keys()) oneOf(known, name, `a setting of ${owner}`);
  return settings;
}

function keysOf(key: Value): Paired[] {
  const entries = key instanceof Dict ? entriesOf(key) : textList(key).map((name): [string, Value] => [name, null]);
  if (entries.length === 0) throw fault("reconcile() needs a key", "For example, key='id' or key=['year', 'id'].");
  return entries.map(([name, value]) => {
    const settings = settingsOf(value, SIDES, `the key '${name}'`);
    const side = (which: string): string => sqlOf(settings.get(which) ?? name, `'${which}' of the key '${name}'`);
    return { name: storedName(name), ours: side("ours"), theirs: side("theirs") };
  });
}

function toleranceOf(value: Value | undefined, compare: Field["compare"], owner: string): number | undefined {
  if (isAbsent(value)) return undefined;
  const tolerance = Number(toText(value));
  if ((compare === "number" || compare === "geometry") && Number.isFinite(tolerance) && tolerance >= 0)
    return tolerance;
  throw fault(`reconcile(): the tolerance of ${owner} must be 0 or more, and is for 'number' and 'geometry' only`);
}

function fieldOf([name, value]: [string, Value], isMerged: boolean): Field {
  const owner = `the field '${name}'`;
  const settings = value instanceof Dict ? settingsOf(value, FIELD_SETTINGS, owner) : new Map([["compare", value]]);
  const compare = oneOf(COMPARISONS, settings.get("compare"), `'compare' of ${owner}`);
  const side = (which: string): string | undefined => {
    const sql = settings.get(which) ?? name;
    return sql === false && compare === "none" ? undefined : sqlOf(sql, `'${which}' of ${owner}`);
  };
  const condition = (which: string): string | undefined => {
    const given = settings.get(which);
    if (!isSet(given)) return undefined;
    return given === true ? "true" : toText(given);
  };
  const merge = settings.get("merge");
  if (isSet(merge) && !isMerged) {
    throw fault(`reconcile(): ${owner} has a 'merge', but rows are not merged`, "Pass merge='min' to reconcile().");
  }
  return {
    name: storedName(name),
    compare,
    ours: side("ours"),
    theirs: side("theirs"),
    tolerance: toleranceOf(settings.get("tolerance"), compare, owner),
    merge: isSet(merge) ? oneOf(MERGES, merge, `'merge' of ${owner}`) : undefined,
    drift: condition("drift"),
    incomparable: condition("incomparable"),
  };
}

/** tsdbt's own: dbt has no such macro. */
export const RECONCILE_MACROS: BuiltInMacros = {
  reconcile: plain(
    ["ours", "theirs", "key", "fields?", "merge?", "gaps_differ?"],
    ([ours, theirs, key, fields, merge, gapsDiffer]) => {
      if (fields instanceof Undefined) throw fields.toError();
      if (isSet(fields) && !(fields instanceof Dict)) {
        throw fault("reconcile(): 'fields' must be a dict", "For example, fields={'city': 'text', 'acres': 'number'}.");
      }
      return reconcileSql({
        ours: sqlOf(ours, "'ours'"),
        theirs: sqlOf(theirs, "'theirs'"),
        keys: keysOf(key),
        fields: entriesOf(fields).map((entry) => fieldOf(entry, isSet(merge))),
        merge: isSet(merge) ? oneOf(["min", "max"], merge, "'merge'") : undefined,
        gapsDiffer: isSet(gapsDiffer),
      });
    },
  ),
};
