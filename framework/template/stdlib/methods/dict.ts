import { Dict, PySet } from "../../values/collections.ts";
import { equals } from "../../values/compare.ts";
import { fault } from "../../values/fault.ts";
import { type Arguments, method, type Methods, mutator } from "../../values/native.ts";
import { iterate, toDict, toList } from "../../values/sequence.ts";
import { toRepr } from "../../values/text.ts";
import { type ArithmeticOperator, HostObject, Tuple, type Value } from "../../values/value.ts";

/** What `keys()`, `values()` and `items()` give. It follows the dict and cannot be indexed. */
class DictView extends HostObject {
  readonly typeName: string;
  override readonly iterate: () => Value[];

  constructor(part: string, read: () => Value[]) {
    super();
    this.typeName = `dict_${part}`;
    this.iterate = read;
  }

  override length(): number {
    return this.iterate().length;
  }

  override toRepr(): string {
    return `${this.typeName}(${toRepr(this.iterate())})`;
  }

  override equals(other: Value): boolean {
    if (!(other instanceof DictView || other instanceof PySet) || this.typeName === "dict_values") return false;
    const theirs = other.iterate();
    return theirs.length === this.length() && this.iterate().every((item) => theirs.some((it) => equals(item, it)));
  }

  override operate(operator: ArithmeticOperator, other: Value, isReflected: boolean): Value | undefined {
    if (operator !== "-" || this.typeName === "dict_values") return undefined;
    const removed = new PySet(iterate(isReflected ? this : other));
    return new PySet(toList(isReflected ? other : this).filter((item) => !removed.contains(item)));
  }
}

/** `key in d.keys()` is common, and must not read every key. */
class KeysView extends DictView {
  override readonly contains: (key: Value) => boolean;

  constructor(dict: Dict) {
    super("keys", () => [...dict.keys()]);
    this.contains = (key) => dict.has(key);
  }
}

export function itemsOf(entries: Iterable<readonly [Value, Value]>): Tuple[] {
  return Array.from(entries, (entry) => new Tuple(entry));
}

/** Python's `dict(...)`: an optional mapping or pairs, then keywords. */
export function dictFromArguments({ args, kwargs }: Arguments): Dict {
  if (args.length > 1) throw fault(`Expected at most 1 positional argument, but got ${args.length}`);
  const dict = args[0] === undefined ? new Dict() : toDict(args[0]);
  for (const [key, value] of kwargs) dict.set(key, value);
  return dict;
}

function valueOr<T>(dict: Dict, key: Value, fallback: T): Value | T {
  const value = dict.get(key);
  return value === undefined ? fallback : value;
}

export const DICT_METHODS: Methods<Dict> = {
  clear: mutator([], (dict) => dict.clear()),
  copy: method([], (dict) => new Dict(dict.entries())),
  fromkeys: method(
    ["iterable", "value?"],
    (_dict, keys, value = null) => new Dict(toList(keys).map((key) => [key, value])),
  ),
  get: method(["key", "default?"], (dict, key, fallback = null) => valueOr(dict, key, fallback)),
  items: method([], (dict) => new DictView("items", () => itemsOf(dict.entries()))),
  keys: method([], (dict) => new KeysView(dict)),
  pop: method(["key", "default?"], (dict, key, fallback) => {
    const value = valueOr(dict, key, fallback);
    if (value === undefined) throw fault(`The dict has no key ${toRepr(key)}`, "Give pop() a default as well.");
    dict.delete(key);
    return value;
  }),
  popitem: method([], (dict) => {
    const last = [...dict.entries()].at(-1);
    if (!last) throw fault("popitem(): dictionary is empty");
    dict.delete(last[0]);
    return new Tuple(last);
  }),
  setdefault: method(["key", "default?"], (dict, key, fallback = null) => {
    if (!dict.has(key)) dict.set(key, fallback);
    return dict.get(key) ?? null;
  }),
  update: (dict, call) => {
    for (const [key, value] of dictFromArguments(call).entries()) dict.set(key, value);
    return null;
  },
  values: method([], (dict) => new DictView("values", () => [...dict.values()])),
};
