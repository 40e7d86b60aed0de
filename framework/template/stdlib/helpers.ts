import { createHash } from "node:crypto";
import { TsdbtError } from "../../errors/error.ts";
import { Dict, PyIterator, PySet } from "../values/collections.ts";
import { bindArguments, expectText, native, NativeFunction } from "../values/native.ts";
import { iterableOf, iterate, toDict, toList } from "../values/sequence.ts";
import { isTruthy, type Value } from "../values/value.ts";
import { zip } from "./itertools.ts";
import { dumpJson, parseJson } from "./json.ts";
import { casefold } from "./strings.ts";
import { dumpYaml, loadYaml } from "./yaml.ts";

/** The helpers give their `default` for input that they cannot read. */
function orDefault(fallback: Value, failure: abstract new (...args: never[]) => Error, attempt: () => Value): Value {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof failure) return fallback;
    throw error;
  }
}

/** For each key of `left`, the items that `right` lacks under that key, ignoring case. */
function differenceOf(left: Dict, right: Dict): Dict {
  const fold = (text: Value): string => casefold(expectText(text, "Each key and item"));
  const known = new Map(Array.from(right.entries(), ([key, items]) => [fold(key), toList(items).map(fold)]));
  const difference = new Dict();
  for (const [key, items] of left.entries()) {
    const theirs = known.get(fold(key));
    const lacking = theirs ? toList(items).filter((item) => !theirs.includes(fold(item))) : items;
    if (!theirs || isTruthy(lacking)) difference.set(key, lacking);
  }
  return difference;
}

/** The part of dbt's context that depends on nothing but its arguments. */
export const DBT_HELPERS: readonly NativeFunction[] = [
  native("fromjson", ["string", "default?"], ([text, fallback = null]) =>
    orDefault(fallback, SyntaxError, () => parseJson(expectText(text, "The JSON to read"))),
  ),
  native("tojson", ["value", "default?", "sort_keys?"], ([value, fallback = null, sortsKeys = false]) =>
    orDefault(fallback, RangeError, () => dumpJson(value, { sortsKeys: isTruthy(sortsKeys) })),
  ),
  native("fromyaml", ["value", "default?"], ([text, fallback = null]) => loadYaml(text, fallback)),
  native("toyaml", ["value", "default?", "sort_keys?"], ([value, fallback = null, sortsKeys = false]) =>
    orDefault(fallback, TsdbtError, () => dumpYaml(value, isTruthy(sortsKeys))),
  ),
  native("set", ["value", "default?"], ([items, fallback = null]) =>
    orDefault(fallback, TsdbtError, () => new PySet(toList(items))),
  ),
  native("set_strict", ["value"], ([items]) => new PySet(toList(items))),
  new NativeFunction("zip", ({ args, kwargs }) => {
    const [fallback = null] = bindArguments("zip", ["default?"], { args: [], kwargs });
    return args.every((items) => iterableOf(items) !== undefined)
      ? new PyIterator(zip(args.map(iterate)), "zip")
      : fallback;
  }),
  new NativeFunction("zip_strict", ({ args }) => new PyIterator(zip(args.map(iterate)), "zip")),
  native("local_md5", ["value"], ([text]) =>
    createHash("md5").update(expectText(text, "The value to hash")).digest("hex"),
  ),
  native("diff_of_two_dicts", ["dict_a", "dict_b"], ([left, right]) => differenceOf(toDict(left), toDict(right))),
];
