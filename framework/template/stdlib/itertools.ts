import { PyIterator } from "../values/collections.ts";
import { fault } from "../values/fault.ts";
import { checkItemCount } from "../values/limits.ts";
import { bindArguments, type Bound, expectInt, Module, native, NativeFunction } from "../values/native.ts";
import { iterate, toList } from "../values/sequence.ts";
import { type Call, isTruthy, type Steps, Tuple, type Value } from "../values/value.ts";
import { operate } from "./operators.ts";

/** Ends with the shortest source, or with the longest when there is a filler. */
export function* zip(sources: readonly Iterable<Value>[], filler?: Value): Iterable<Tuple> {
  const iterators = sources.map((source) => source[Symbol.iterator]());
  for (;;) {
    const row: Value[] = [];
    let ended = 0;
    for (const iterator of iterators) {
      const next = iterator.next();
      if (next.done && filler === undefined) return;
      if (next.done) ended++;
      row.push(next.done ? (filler ?? null) : next.value);
    }
    if (ended === iterators.length) return;
    yield new Tuple(row);
  }
}

/** Every run of `length` picks, where `options` lists what may follow the picks so far, as [position, item]. */
function* arrangements(
  length: number,
  options: (positions: readonly number[]) => Iterable<[number, Value]>,
  positions: readonly number[] = [],
  items: readonly Value[] = [],
): Iterable<Value> {
  if (length < 0) throw fault("r must not be negative");
  if (items.length === length) return yield new Tuple(items);
  for (const [at, item] of options(positions))
    yield* arrangements(length, options, [...positions, at], [...items, item]);
}

function picks(
  value: Value,
  length: Value,
  allows: (at: number, earlier: readonly number[]) => boolean,
): Iterable<Value> {
  const pool = [...toList(value).entries()];
  return arrangements(expectInt(length ?? pool.length, "r"), (earlier) => pool.filter(([at]) => allows(at, earlier)));
}

function* sliceOf(source: Value, bounds: readonly (Value | undefined)[]): Iterable<Value> {
  const [start, stop, step] = bounds[1] === undefined ? [0, bounds[0], 1] : bounds;
  const [from, to, by] = [
    expectInt(start ?? 0, "start"),
    expectInt(stop ?? Infinity, "stop"),
    expectInt(step ?? 1, "step"),
  ];
  if (from < 0 || to < 0 || by < 1) throw fault("islice() takes no negative bounds, and a step of at least 1");
  let index = 0;
  if (to === 0) return;
  for (const item of iterate(source)) {
    if (index >= from && (index - from) % by === 0) yield item;
    if (++index >= to) return;
  }
}

/** An endless source stops at the limit, whatever is reading it. */
function* bounded(items: Iterable<Value>): Iterable<Value> {
  let count = 0;
  for (const item of items) {
    checkItemCount(++count);
    yield item;
  }
}

function tool<const Names extends readonly string[]>(
  name: string,
  parameters: Names,
  body: (...values: Bound<Names>) => Iterable<Value>,
): NativeFunction {
  return native(name, parameters, (values) => new PyIterator(bounded(body(...values)), name));
}

/** A tool that takes any number of iterables, and then keywords. */
function variadicTool<const Names extends readonly string[]>(
  name: string,
  keywords: Names,
  body: (sources: readonly Value[], ...values: Bound<Names>) => Iterable<Value>,
): NativeFunction {
  return new NativeFunction(name, ({ args, kwargs }) => {
    return new PyIterator(bounded(body(args, ...bindArguments(name, keywords, { args: [], kwargs }))), name);
  });
}

function* accumulate(
  [source, combine = null, initial = null]: Bound<["iterable", "func?", "initial?"]>,
  call: Call,
): Steps<Value> {
  const totals: Value[] = initial === null ? [] : [initial];
  for (const item of toList(source)) {
    const total = totals.at(-1);
    if (total === undefined) totals.push(item);
    else totals.push(combine === null ? operate("+", total, item) : yield* call.invoke(combine, [total, item]));
  }
  return new PyIterator(totals, "accumulate");
}

export function itertoolsModule(): Module {
  const tools = [
    native("accumulate", ["iterable", "func?", "initial?"], accumulate),
    variadicTool("chain", [], function* (sources) {
      for (const source of sources) yield* iterate(source);
    }),
    tool("combinations", ["iterable", "r"], (pool, r) => picks(pool, r, (at, earlier) => at > (earlier.at(-1) ?? -1))),
    tool("combinations_with_replacement", ["iterable", "r"], (pool, r) =>
      picks(pool, r, (at, earlier) => at >= (earlier.at(-1) ?? 0)),
    ),
    tool("compress", ["data", "selectors"], function* (data, selectors) {
      for (const { items } of zip([iterate(data), iterate(selectors)]))
        if (isTruthy(items[1] ?? null)) yield items[0] ?? null;
    }),
    tool("count", ["start?", "step?"], function* (start = 0, step = 1) {
      for (let value = start; ; value = operate("+", value, step)) yield value;
    }),
    tool("cycle", ["iterable"], function* (source) {
      const items = toList(source);
      while (items.length > 0) yield* items;
    }),
    tool("islice", ["iterable", "start", "stop?", "step?"], (source, ...bounds) => sliceOf(source, bounds)),
    tool("permutations", ["iterable", "r?"], (pool, r = null) =>
      picks(pool, r, (at, earlier) => !earlier.includes(at)),
    ),
    variadicTool("product", ["repeat?"], (sources, repeat = 1) => {
      const pools = sources.map(toList);
      return arrangements(
        pools.length * expectInt(repeat, "repeat"),
        ({ length }) => pools[length % pools.length]?.entries() ?? [],
      );
    }),
    tool("repeat", ["object", "times?"], function* (item, times = Infinity) {
      for (let left = expectInt(times, "times"); left > 0; left--) yield item;
    }),
    native("starmap", ["function", "iterable"], function* ([callee, rows], call) {
      const results: Value[] = [];
      for (const row of toList(rows)) results.push(yield* call.invoke(callee, toList(row)));
      return new PyIterator(results, "starmap");
    }),
    native("tee", ["iterable", "n?"], ([source, copies = 2]) => {
      const [items, length] = [toList(source), expectInt(copies, "n")];
      checkItemCount(length);
      return new Tuple(Array.from({ length }, () => new PyIterator(items, "tee")));
    }),
    variadicTool("zip_longest", ["fillvalue?"], (sources, filler = null) => zip(sources.map(iterate), filler)),
  ];
  return new Module("itertools", Module.membersOf(tools));
}
