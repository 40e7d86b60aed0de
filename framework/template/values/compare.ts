import { Dict, PySet } from "./collections.ts";
import { fault } from "./fault.ts";
import { iterableOf } from "./sequence.ts";
import { HostObject, numericOf, Tuple, typeNameOf, Undefined, type Value, wrongType } from "./value.ts";

function compareNumbers(left: number | bigint, right: number | bigint): number {
  if (left < right) return -1;
  if (left > right) return 1;
  return left <= right ? 0 : Number.NaN;
}

/** The items of two lists or of two tuples. A list and a tuple never compare. */
function pairedItems(left: Value, right: Value): [readonly Value[], readonly Value[]] | undefined {
  if (Array.isArray(left) && Array.isArray(right)) return [left, right];
  return left instanceof Tuple && right instanceof Tuple ? [left.items, right.items] : undefined;
}

function isWithin(part: Dict, whole: Dict): boolean {
  for (const [key, value] of part.entries()) {
    const other = whole.get(key);
    if (other === undefined || !equals(value, other)) return false;
  }
  return true;
}

/** Python's `==`. */
export function equals(left: Value, right: Value): boolean {
  if (typeof left === "string" && typeof right === "string") return left === right;
  const [a, b] = [numericOf(left), numericOf(right)];
  if (a !== undefined && b !== undefined) return compareNumbers(a, b) === 0;
  if (left === right) return true;
  const paired = pairedItems(left, right);
  if (paired) {
    const [ours, theirs] = paired;
    return ours.length === theirs.length && ours.every((item, index) => equals(item, theirs[index] ?? null));
  }
  if (left instanceof Dict && right instanceof Dict) return left.size === right.size && isWithin(left, right);
  if (left instanceof PySet && right instanceof PySet) return equals(left.members, right.members);
  return (
    (left instanceof HostObject && left.equals?.(right) === true) ||
    (right instanceof HostObject && right.equals?.(left) === true)
  );
}

/** UTF-16 puts surrogates below U+E000 to U+FFFF; code points put them above. */
function compareText(left: string, right: string): number {
  let at = 0;
  while (at < left.length && left[at] === right[at]) at++;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}

function compareSets(left: Dict, right: Dict): number {
  const isOrdered = left.size <= right.size ? isWithin(left, right) : isWithin(right, left);
  return isOrdered ? left.size - right.size : Number.NaN;
}

/** Python's ordering: negative, zero, positive, or NaN where neither comes first. */
export function compare(left: Value, right: Value): number {
  if (typeof left === "string" && typeof right === "string") return compareText(left, right);
  const [a, b] = [numericOf(left), numericOf(right)];
  if (a !== undefined && b !== undefined) return compareNumbers(a, b);
  const paired = pairedItems(left, right);
  if (paired) {
    const [ours, theirs] = paired;
    const at = ours.findIndex((item, index) => index < theirs.length && !equals(item, theirs[index] ?? null));
    return at === -1 ? ours.length - theirs.length : compare(ours[at] ?? null, theirs[at] ?? null);
  }
  if (left instanceof PySet && right instanceof PySet) return compareSets(left.members, right.members);
  const forward = left instanceof HostObject ? left.compare?.(right) : undefined;
  if (forward !== undefined) return forward;
  const backward = right instanceof HostObject ? right.compare?.(left) : undefined;
  if (backward !== undefined) return -backward;
  throw wrongType(
    left instanceof Undefined ? left : right,
    `'${typeNameOf(left)}' and '${typeNameOf(right)}' cannot be ordered against each other`,
    "Convert one side first, for example with `| int` or `| string`.",
  );
}

/** `item in container`. */
export function contains(container: Value, item: Value): boolean {
  if (typeof container === "string") {
    if (typeof item === "string") return container.includes(item);
    throw wrongType(item, `'in <string>' requires string as left operand, not ${typeNameOf(item)}`);
  }
  if (container instanceof HostObject && container.contains) return container.contains(item);
  const items = iterableOf(container);
  if (items === undefined) throw fault(`argument of type '${typeNameOf(container)}' is not iterable`);
  for (const candidate of items) if (equals(candidate, item)) return true;
  return false;
}

export const COMPARISONS = {
  "==": equals,
  "!=": (left, right) => !equals(left, right),
  "<": (left, right) => compare(left, right) < 0,
  "<=": (left, right) => compare(left, right) <= 0,
  ">": (left, right) => compare(left, right) > 0,
  ">=": (left, right) => compare(left, right) >= 0,
  in: (left, right) => contains(right, left),
  "not in": (left, right) => !contains(right, left),
} satisfies Record<string, (left: Value, right: Value) => boolean>;

/** A stable sort by keys that are computed once. */
export function sortBy<T>(items: readonly T[], keyOf: (item: T, index: number) => Value, isReversed = false): T[] {
  return items
    .map((item, index) => ({ item, key: keyOf(item, index) }))
    .sort((a, b) => (isReversed ? compare(b.key, a.key) : compare(a.key, b.key)))
    .map(({ item }) => item);
}
