import { didYouMean } from "../../errors/suggest.ts";
import { Dict, PySet } from "../values/collections.ts";
import { Decimal } from "../values/decimal.ts";
import { fault } from "../values/fault.ts";
import { bindMethod, method, type Methods } from "../values/native.ts";
import { charactersOf, mappingOf, sequenceOf, toDict } from "../values/sequence.ts";
import { toRepr, toText } from "../values/text.ts";
import { Float, HostObject, Tuple, typeNameOf, Undefined, type Value } from "../values/value.ts";
import { ZONE_METHODS } from "./datetime/pytz.ts";
import { TimeZone } from "./datetime/time-zone.ts";
import { type FieldAccess, formatBraces } from "./format/braces.ts";
import { DICT_METHODS } from "./methods/dict.ts";
import { LIST_METHODS, TUPLE_METHODS } from "./methods/list.ts";
import { DECIMAL_METHODS, floatAttribute, intAttribute } from "./methods/number.ts";
import { SET_METHODS } from "./methods/set.ts";
import { TEXT_METHODS } from "./methods/text.ts";

const FIELD_ACCESS: FieldAccess = { attribute: lookUpAttribute, item: lookUpItem };

const STR_METHODS: Methods<string> = {
  ...TEXT_METHODS,
  format: (template, call) => formatBraces(template, call, FIELD_ACCESS),
  format_map: method(["mapping"], (template, mapping) => {
    const kwargs = new Map(Array.from(toDict(mapping).entries(), ([key, value]) => [toText(key), value]));
    return formatBraces(template, { args: [], kwargs }, FIELD_ACCESS);
  }),
};

/** Python's `getattr`, or undefined. */
export function getAttribute(target: Value, name: string): Value | undefined {
  if (target === null) return undefined;
  if (typeof target === "string") return bindMethod(STR_METHODS, target, name);
  if (typeof target !== "object") return intAttribute(BigInt(target), name);
  if (Array.isArray(target)) return bindMethod(LIST_METHODS, target, name);
  const own = target.getAttribute?.(name);
  if (own !== undefined) return own;
  if (target instanceof Dict) return bindMethod(DICT_METHODS, target, name);
  if (target instanceof Tuple) return bindMethod(TUPLE_METHODS, target.items, name);
  if (target instanceof PySet) return bindMethod(SET_METHODS, target, name);
  if (target instanceof Decimal) return bindMethod(DECIMAL_METHODS, target, name);
  if (target instanceof TimeZone) return bindMethod(ZONE_METHODS, target, name);
  return target instanceof Float ? floatAttribute(target, name) : undefined;
}

/** Python's `target[key]`, or undefined. */
export function getItem(target: Value, key: Value): Value | undefined {
  if (target instanceof HostObject && target.getItem) return target.getItem(key);
  if (typeof key !== "number" && typeof key !== "boolean") return undefined;
  return (typeof target === "string" ? charactersOf(target) : sequenceOf(target))?.at(Number(key));
}

function missing(target: Value, key: Value, isLenient: boolean): Undefined {
  if (target instanceof Undefined) {
    if (target.isLenient) return target;
    throw target.toError();
  }
  return new Undefined(() => {
    const owner = target === null ? "None" : `${typeNameOf(target)} object`;
    if (typeof key !== "string") return fault(`${owner} has no element ${toRepr(key)}`);
    const known = Array.from(mappingOf(target) ?? [], ([name]) => toText(name));
    const hint =
      target === null ? "If a query gives this value, guard the code with {% if execute %}." : didYouMean(key, known);
    return fault(`'${owner}' has no attribute '${key}'`, hint);
  }, isLenient);
}

/** Jinja's `target.name`: the attribute, else the item, else Undefined. */
export function lookUpAttribute(target: Value, name: string, isLenient = false): Value {
  let value = getAttribute(target, name);
  if (value === undefined) value = getItem(target, name);
  return value === undefined ? missing(target, name, isLenient) : value;
}

/** Jinja's `target[key]`: the item, else the attribute, else Undefined. */
export function lookUpItem(target: Value, key: Value, isLenient = false): Value {
  let value = getItem(target, key);
  if (value === undefined && typeof key === "string") value = getAttribute(target, key);
  return value === undefined ? missing(target, key, isLenient) : value;
}
