import { Dict, PyIterator, PySet } from "./collections.ts";
import { toList } from "./sequence.ts";
import { toText } from "./text.ts";
import { Float, HostObject, toInt, Tuple, Undefined, type Value } from "./value.ts";

/** Copies plain data into template values. Values nested in it pass through, and `undefined` fields are left out. */
export function fromPlain(data: unknown): Value {
  if (typeof data === "string" || typeof data === "boolean") return data;
  if (typeof data === "number") return Number.isSafeInteger(data) ? data : new Float(data);
  if (typeof data === "bigint") return toInt(data);
  if (typeof data !== "object" || data === null) return null;
  if (data instanceof HostObject) return data;
  if (Array.isArray(data)) return data.map(fromPlain);
  if (data instanceof Set) return new PySet(Array.from(data, fromPlain));
  const dict = new Dict();
  for (const [key, item] of data instanceof Map ? data : Object.entries(data)) {
    if (item !== undefined) dict.set(fromPlain(key), fromPlain(item));
  }
  return dict;
}

/** Copies a value into plain data. What plain data cannot hold (2.0, a date, a relation) stays as it is. */
export function toPlain(value: Value): unknown {
  if (Array.isArray(value)) return value.map(toPlain);
  if (!(value instanceof HostObject)) return value;
  if (value instanceof Undefined) return null;
  if (value instanceof Float) return Number.isSafeInteger(value.value) ? value : value.value;
  if (value instanceof Tuple || value instanceof PySet || value instanceof PyIterator)
    return toList(value).map(toPlain);
  if (!(value instanceof Dict)) return value;
  return Object.fromEntries(Array.from(value.entries(), ([key, item]) => [toText(key), toPlain(item)]));
}
