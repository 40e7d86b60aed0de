import { Dict, PyIterator } from "./collections.ts";
import { fault } from "./fault.ts";
import { checkItemCount } from "./limits.ts";
import { HostObject, Tuple, typeNameOf, type Value, wrongType } from "./value.ts";

const SURROGATE = /[\ud800-\udfff]/;

/** Text indexed as Python does it, by code point. */
export function charactersOf(text: string): string | string[] {
  return SURROGATE.test(text) ? Array.from(text) : text;
}

/** The items of a list, a tuple or another sequence, without copying. Text is not one here. */
export function sequenceOf(value: Value): readonly Value[] | undefined {
  if (Array.isArray(value)) return value;
  return value instanceof HostObject ? value.toSequence?.() : undefined;
}

export function iterableOf(value: Value): Iterable<Value> | undefined {
  if (typeof value === "string") return value;
  return value instanceof HostObject && value.iterate ? value.iterate() : sequenceOf(value);
}

export function iterate(value: Value): Iterable<Value> {
  const items = iterableOf(value);
  if (items === undefined) throw fault(`'${typeNameOf(value)}' object is not iterable`);
  return items;
}

/** `list(value)`: always a new array. */
export function toList(value: Value): Value[] {
  const items = iterate(value);
  if (Array.isArray(items)) return items.slice();
  const list: Value[] = [];
  for (const item of items) checkItemCount(list.push(item));
  return list;
}

export function sizeOf(value: Value): number | undefined {
  if (typeof value === "string") return charactersOf(value).length;
  return value instanceof HostObject && value.length ? value.length() : sequenceOf(value)?.length;
}

export function lengthOf(value: Value): number {
  const size = sizeOf(value);
  if (size !== undefined) return size;
  const hint = value instanceof PyIterator ? "Pass it through `| list` first." : undefined;
  throw fault(`object of type '${typeNameOf(value)}' has no len()`, hint);
}

export function mappingOf(value: Value): Iterable<readonly [Value, Value]> | undefined {
  return value instanceof HostObject ? value.toMapping?.() : undefined;
}

export function unpack(value: Value, count: number): Value[] {
  const items = toList(value);
  if (items.length === count) return items;
  const amount = items.length > count ? "too many" : "not enough";
  throw fault(`${amount} values to unpack (expected ${count}, got ${items.length})`);
}

/** `dict(value)`, from a mapping or from pairs: always a new dict. */
export function toDict(value: Value): Dict {
  return new Dict(mappingOf(value) ?? toList(value).map((pair) => unpack(pair, 2) as [Value, Value]));
}

function boundOf(bound: Value): number | undefined {
  if (bound === null) return undefined;
  if (typeof bound === "object" || typeof bound === "string") {
    throw wrongType(bound, "slice indices must be integers or None");
  }
  return Number(bound);
}

function sliceItems<T>(items: ArrayLike<T>, start: number | undefined, stop: number | undefined, step: number): T[] {
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (index: number): number =>
    Math.min(Math.max(index < 0 ? index + items.length : index, lowest), highest);
  const [first, last] = step > 0 ? [lowest, highest] : [highest, lowest];
  const end = stop === undefined ? last : clamp(stop);
  const picked: T[] = [];
  for (let at = start === undefined ? first : clamp(start); step > 0 ? at < end : at > end; at += step) {
    picked.push(items[at] as T);
  }
  return picked;
}

/** `target[start:stop:step]`, with None for a bound left out. */
export function slice(target: Value, start: Value, stop: Value, step: Value): Value {
  const [from, to, by] = [boundOf(start), boundOf(stop), boundOf(step) ?? 1];
  if (by === 0) throw fault("slice step cannot be zero");
  if (typeof target === "string") {
    const characters = charactersOf(target);
    if (typeof characters === "string" && by === 1) return target.slice(from, to);
    return sliceItems(characters, from, to, by).join("");
  }
  const items = sequenceOf(target);
  if (items === undefined) throw fault(`'${typeNameOf(target)}' object cannot be sliced`);
  const picked = sliceItems(items, from, to, by);
  return Array.isArray(target) ? picked : new Tuple(picked);
}
