import { didYouMean } from "../../errors/suggest.ts";
import { PyIterator } from "../values/collections.ts";
import { fault } from "../values/fault.ts";
import { type Arguments, bindArguments, type Method, method, ownEntry } from "../values/native.ts";
import { iterate } from "../values/sequence.ts";
import { toText } from "../values/text.ts";
import { isTruthy, type Value } from "../values/value.ts";
import { attributeReader } from "./filters/attribute-reader.ts";
import { HTML_FILTERS } from "./filters/html.ts";
import { SEQUENCE_FILTERS } from "./filters/sequence.ts";
import { TEXT_FILTERS } from "./filters/text.ts";
import { VALUE_FILTERS } from "./filters/value.ts";
import { type Test, VALUE_TESTS } from "./tests.ts";

/** These convert in a native render, and do nothing in any other. */
export const MARKING_FILTERS = ["as_bool", "as_native", "as_number", "as_text"];

function* mapItems(items: Value, given: Arguments): Iterable<Value> {
  if (!isTruthy(items)) return;
  const [name, ...args] = given.args;
  const convert =
    name === undefined
      ? attributeReader(...bindArguments("map", ["attribute", "default?"], given))
      : (item: Value) => applyFilter(toText(name), item, { args, kwargs: given.kwargs });
  for (const item of iterate(items)) yield convert(item);
}

function selector(keeps: boolean, takesAttribute: boolean): Method<Value> {
  function* select(items: Value, given: Arguments, filterName: string): Iterable<Value> {
    if (!isTruthy(items)) return;
    const [attribute, name, ...args] = takesAttribute ? given.args : [null, ...given.args];
    if (attribute === undefined) throw fault(`${filterName} needs the name of an attribute`);
    const read = attributeReader(attribute);
    for (const item of iterate(items)) {
      const passes =
        name === undefined ? isTruthy(read(item)) : applyTest(toText(name), read(item), { args, kwargs: given.kwargs });
      if (passes === keeps) yield item;
    }
  }
  return (items, given, name) => new PyIterator(select(items, given, name));
}

const FILTERS: Readonly<Record<string, Method<Value>>> = {
  ...HTML_FILTERS,
  ...SEQUENCE_FILTERS,
  ...TEXT_FILTERS,
  ...VALUE_FILTERS,
  ...Object.fromEntries(MARKING_FILTERS.map((name) => [name, method([], (value: Value) => value)])),
  map: (items, given) => new PyIterator(mapItems(items, given)),
  reject: selector(false, false),
  rejectattr: selector(false, true),
  select: selector(true, false),
  selectattr: selector(true, true),
};

const TESTS: Readonly<Record<string, Test>> = {
  ...VALUE_TESTS,
  filter: method([], (name): boolean => Object.hasOwn(FILTERS, toText(name))),
  test: method([], (name): boolean => Object.hasOwn(TESTS, toText(name))),
};

function find<T>(table: Readonly<Record<string, T>>, kind: string, name: string): T {
  const entry = ownEntry(table, name);
  if (entry !== undefined) return entry;
  const hint =
    didYouMean(name, Object.keys(table)) ?? `Only Jinja's own ${kind}s exist; call a macro as ${name}(value).`;
  throw fault(`No ${kind} named '${name}'`, hint);
}

export function applyFilter(name: string, value: Value, given: Arguments): Value {
  return find(FILTERS, "filter", name)(value, given, name);
}

export function applyTest(name: string, value: Value, given: Arguments): boolean {
  return find(TESTS, "test", name)(value, given, name);
}
