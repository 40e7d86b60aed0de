import { toDict, toList } from "../values/sequence.ts";
import { toText } from "../values/text.ts";
import { isTruthy, Undefined, type Value } from "../values/value.ts";

/** Whether an argument was left out, or is None or undefined. */
export function isAbsent(value: Value | undefined): value is undefined | null | Undefined {
  return value === undefined || value === null || value instanceof Undefined;
}

export function optionalText(value: Value | undefined): string | null {
  return isAbsent(value) ? null : toText(value);
}

export function isSet(value: Value | undefined): value is Value {
  return value !== undefined && isTruthy(value);
}

/** One text or a list of them, as a list. */
export function textList(value: Value | undefined): string[] {
  if (!isSet(value)) return [];
  return typeof value === "string" ? [value] : toList(value).map(toText);
}

export function entriesOf(value: Value | undefined): [string, Value][] {
  return isAbsent(value) ? [] : Array.from(toDict(value).entries(), ([key, item]) => [toText(key), item]);
}
