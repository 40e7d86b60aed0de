import { equals, sortBy } from "../../values/compare.ts";
import { fault } from "../../values/fault.ts";
import { checkItemCount } from "../../values/limits.ts";
import { bindArguments, expectInt, method, type Methods, mutator } from "../../values/native.ts";
import { lengthOf, slice, toList } from "../../values/sequence.ts";
import { toRepr } from "../../values/text.ts";
import { type Call, isTruthy, type Steps, type Value } from "../../values/value.ts";

function positionOf(items: readonly Value[], wanted: Value, start = 0, end = items.length): number {
  const index = items.findIndex((item, at) => at >= start && at < end && equals(item, wanted));
  if (index === -1) throw fault(`${toRepr(wanted)} is not in the list`);
  return index;
}

function* sort(list: Value[], call: Call): Steps<Value> {
  const [key = null, isReversed = false] = bindArguments("sort", ["key?", "reverse?"], call);
  const keys: Value[] = [];
  for (const item of list.slice()) keys.push(key === null ? item : yield* call.invoke(key, [item]));
  sortBy(list, (_, at) => keys[at] ?? null, isTruthy(isReversed)).forEach((item, at) => (list[at] = item));
  return null;
}

export const TUPLE_METHODS: Methods<readonly Value[]> = {
  count: method(["value"], (items, wanted) => items.filter((item) => equals(item, wanted)).length),
  index: method(["value", "start?", "stop?"], (items, wanted, start = 0, stop = null) => {
    const clamp = (bound: Value): number => lengthOf(slice([...items], 0, bound, 1));
    return positionOf(items, wanted, clamp(start), clamp(stop));
  }),
};

export const LIST_METHODS: Methods<Value[]> = {
  ...TUPLE_METHODS,
  append: mutator(["object"], (list, item) => checkItemCount(list.push(item))),
  clear: mutator([], (list) => list.splice(0)),
  copy: method([], (list) => list.slice()),
  extend: mutator(["iterable"], (list, items) => toList(items).forEach((item) => checkItemCount(list.push(item)))),
  insert: mutator(["index", "object"], (list, index, item) => list.splice(expectInt(index, "index"), 0, item)),
  pop: method(["index?"], (list, index = -1) => {
    const at = expectInt(index, "index");
    if (list.at(at) === undefined) throw fault(list.length === 0 ? "pop from empty list" : "pop index out of range");
    return list.splice(at, 1)[0] ?? null;
  }),
  remove: mutator(["value"], (list, item) => list.splice(positionOf(list, item), 1)),
  reverse: mutator([], (list) => list.reverse()),
  sort,
};
