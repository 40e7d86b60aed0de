import { PySet } from "../../values/collections.ts";
import { fault } from "../../values/fault.ts";
import { type Method, method, type Methods, mutator } from "../../values/native.ts";
import { iterate } from "../../values/sequence.ts";
import { toRepr } from "../../values/text.ts";
import type { Value } from "../../values/value.ts";

type Operation = (left: PySet, right: PySet) => Value[];

const union: Operation = (left, right) => [...left.iterate(), ...right.iterate()];
const intersection: Operation = (left, right) => left.iterate().filter((item) => right.contains(item));
const difference: Operation = (left, right) => left.iterate().filter((item) => !right.contains(item));
const symmetricDifference: Operation = (left, right) => [...difference(left, right), ...difference(right, left)];

function combiner(operation: Operation): Method<PySet, PySet> {
  return (set, { args }) =>
    args.reduce<PySet>(
      (left, right) => new PySet(operation(left, new PySet(iterate(right)))),
      new PySet(set.iterate()),
    );
}

function updater(operation: Operation): Method<PySet> {
  return (set, given, name) => {
    const items = combiner(operation)(set, given, name).iterate();
    set.members.clear();
    for (const item of items) set.add(item);
    return null;
  };
}

function emptinessTest(operation: Operation): Method<PySet> {
  return method(["other"], (set, other) => operation(set, new PySet(iterate(other))).length === 0);
}

export const SET_METHODS: Methods<PySet> = {
  add: mutator(["element"], (set, item) => set.add(item)),
  clear: mutator([], (set) => set.members.clear()),
  copy: method([], (set) => new PySet(set.iterate())),
  difference: combiner(difference),
  difference_update: updater(difference),
  discard: mutator(["element"], (set, item) => set.members.delete(item)),
  intersection: combiner(intersection),
  intersection_update: updater(intersection),
  isdisjoint: emptinessTest(intersection),
  issubset: emptinessTest(difference),
  issuperset: emptinessTest((left, right) => difference(right, left)),
  pop: method([], (set) => {
    const [first] = set.members.keys();
    if (first === undefined) throw fault("pop from an empty set");
    set.members.delete(first);
    return first;
  }),
  remove: mutator(["element"], (set, item) => {
    if (!set.members.delete(item)) throw fault(`${toRepr(item)} is not in the set`, "discard() allows that.");
  }),
  symmetric_difference: combiner(symmetricDifference),
  symmetric_difference_update: updater(symmetricDifference),
  union: combiner(union),
  update: updater(union),
};
