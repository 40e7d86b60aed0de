import { NamedTuple, PyIterator, PySet } from "../../values/collections.ts";
import { compare, equals, sortBy } from "../../values/compare.ts";
import { fault } from "../../values/fault.ts";
import { checkItemCount } from "../../values/limits.ts";
import { expectInt, type Method, method } from "../../values/native.ts";
import { iterate, lengthOf, mappingOf, toList } from "../../values/sequence.ts";
import { joinText, toText } from "../../values/text.ts";
import { isTruthy, type Tuple, typeNameOf, Undefined, type Value, wrongType } from "../../values/value.ts";
import { itemsOf } from "../methods/dict.ts";
import { operate } from "../operators.ts";
import { reverseText } from "../strings.ts";
import { attributeReader } from "./attribute-reader.ts";

const NO_ITEM = new Undefined("There is no such item: the sequence is empty");

function keyReader(attribute: Value, isCaseSensitive: Value, fallback: Value = null): (item: Value) => Value {
  const read = attributeReader(attribute, fallback);
  return (item) => {
    const key = read(item);
    return typeof key === "string" && !isTruthy(isCaseSensitive) ? key.toLowerCase() : key;
  };
}

function extreme(direction: 1 | -1): Method<Value> {
  return method(["case_sensitive?", "attribute?"], (value, isCaseSensitive = false, attribute = null) => {
    const keyOf = keyReader(attribute, isCaseSensitive);
    const [first = NO_ITEM, ...others] = toList(value);
    return others.reduce((best, item) => (direction * compare(keyOf(item), keyOf(best)) > 0 ? item : best), first);
  });
}

function pairsOf(value: Value): Tuple[] {
  const entries = mappingOf(value);
  if (!entries) throw wrongType(value, `Only a mapping has items, not a ${typeNameOf(value)}`);
  return itemsOf(entries);
}

function expectCount(value: Value, what: string): number {
  const count = expectInt(value, what);
  if (count < 1) throw fault(`${what} must be at least 1`);
  checkItemCount(count);
  return count;
}

function* batches(items: Value[], size: number, filler: Value): Iterable<Value> {
  for (let start = 0; start < items.length; start += size) {
    const batch = items.slice(start, start + size);
    while (filler !== null && batch.length < size) batch.push(filler);
    yield batch;
  }
}

function* columns(items: Value[], count: number, filler: Value): Iterable<Value> {
  const [size, longer] = [Math.floor(items.length / count), items.length % count];
  const startOf = (column: number): number => column * size + Math.min(column, longer);
  for (let column = 0; column < count; column++) {
    const part = items.slice(startOf(column), startOf(column + 1));
    yield filler !== null && column >= longer ? [...part, filler] : part;
  }
}

function* distinct(items: Value, keyOf: (item: Value) => Value): Iterable<Value> {
  const seen = new PySet();
  for (const item of iterate(items)) {
    const key = keyOf(item);
    if (seen.contains(key)) continue;
    seen.add(key);
    yield item;
  }
}

function groupBy(items: Value, attribute: Value, fallback: Value = null, isCaseSensitive: Value = false): Value {
  const keyOf = keyReader(attribute, isCaseSensitive, fallback);
  const groups: [Value, ...Value[]][] = [];
  for (const item of sortBy(toList(items), keyOf)) {
    const last = groups.at(-1);
    if (last && equals(keyOf(last[0]), keyOf(item))) last.push(item);
    else groups.push([item]);
  }
  return groups.map(
    (members) => new NamedTuple({ grouper: attributeReader(attribute, fallback)(members[0]), list: members }),
  );
}

export const SEQUENCE_FILTERS: Readonly<Record<string, Method<Value>>> = {
  batch: method(
    ["linecount", "fill_with?"],
    (items, size, filler = null) => new PyIterator(batches(toList(items), expectCount(size, "linecount"), filler)),
  ),
  count: method([], lengthOf),
  dictsort: method(
    ["case_sensitive?", "by?", "reverse?"],
    (value, isCaseSensitive = false, by = "key", reverse = false) => {
      if (by !== "key" && by !== "value") throw fault("dictsort sorts by 'key' or by 'value'");
      return sortBy(pairsOf(value), keyReader(by === "key" ? 0 : 1, isCaseSensitive), isTruthy(reverse));
    },
  ),
  first: method([], (items) => {
    const [first = NO_ITEM] = iterate(items);
    return first;
  }),
  groupby: method(["attribute", "default?", "case_sensitive?"], groupBy),
  items: method([], (value) => new PyIterator(value instanceof Undefined ? [] : pairsOf(value))),
  join: method(["d?", "attribute?"], (items, separator = "", attribute = null) =>
    joinText(toList(items).map(attributeReader(attribute)).map(toText), toText(separator)),
  ),
  last: method([], (items) => {
    const [last = NO_ITEM] = toList(items).slice(-1);
    return last;
  }),
  length: method([], lengthOf),
  list: method([], toList),
  max: extreme(1),
  min: extreme(-1),
  random: method([], (value) => {
    const items = toList(value);
    return items.length === 0 ? NO_ITEM : (items[Math.floor(Math.random() * items.length)] ?? null);
  }),
  reverse: method([], (value) => {
    if (typeof value === "string") return reverseText(value);
    const items = toList(value).reverse();
    return value instanceof PyIterator || value instanceof PySet ? items : new PyIterator(items, "reversed");
  }),
  slice: method(
    ["slices", "fill_with?"],
    (items, count, filler = null) => new PyIterator(columns(toList(items), expectCount(count, "slices"), filler)),
  ),
  sort: method(
    ["reverse?", "case_sensitive?", "attribute?"],
    (items, reverse = false, isCaseSensitive = false, attribute = null) => {
      const attributes = typeof attribute === "string" ? attribute.split(",") : [attribute];
      const readers = attributes.map((name) => keyReader(name, isCaseSensitive));
      return sortBy(toList(items), (item) => readers.map((read) => read(item)), isTruthy(reverse));
    },
  ),
  sum: method(["attribute?", "start?"], (items, attribute = null, start = 0) =>
    toList(items)
      .map(attributeReader(attribute))
      .reduce((total, item) => operate("+", total, item), start),
  ),
  unique: method(
    ["case_sensitive?", "attribute?"],
    (items, isCaseSensitive = false, attribute = null) =>
      new PyIterator(distinct(items, keyReader(attribute, isCaseSensitive))),
  ),
};
