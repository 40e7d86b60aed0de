import { Dict } from "../values/collections.ts";
import { equals } from "../values/compare.ts";
import { fault } from "../values/fault.ts";
import { LIMITS, pastLimit } from "../values/limits.ts";
import {
  bindArguments,
  bindMethod,
  expectInt,
  method,
  type Methods,
  mutator,
  native,
  NativeFunction,
} from "../values/native.ts";
import { toRepr } from "../values/text.ts";
import { type Call, HostObject, type Value } from "../values/value.ts";
import { DICT_METHODS, dictFromArguments } from "./methods/dict.ts";

/** What `return()` throws, and the macro that is running catches. It is no Error, which would capture a stack. */
export class Returned {
  readonly value: Value;

  constructor(value: Value) {
    this.value = value;
  }
}

export const RETURN = native("return", ["data"], ([value]) => {
  throw new Returned(value);
});

export class Namespace extends HostObject {
  readonly typeName = "Namespace";
  readonly attributes: Dict;

  constructor(attributes: Dict) {
    super();
    this.attributes = attributes;
  }

  override getAttribute(name: string): Value | undefined {
    return this.attributes.get(name);
  }

  override toRepr(): string {
    return `<Namespace ${toRepr(this.attributes)}>`;
  }
}

class Range extends HostObject {
  readonly typeName = "range";
  private readonly bounds: readonly [start: number, stop: number, step: number];
  private readonly size: number;
  private items: number[] | undefined;

  constructor(start: number, stop: number, step: number) {
    super();
    if (step === 0) throw fault("range() cannot step by zero");
    const length = Math.max(0, Math.ceil((stop - start) / step));
    if (length > LIMITS.rangeItems) throw pastLimit("This range", LIMITS.rangeItems, "items");
    this.bounds = [start, stop, step];
    this.size = length;
  }

  override toSequence(): number[] {
    const [start, , step] = this.bounds;
    return (this.items ??= Array.from({ length: this.size }, (_, index) => start + index * step));
  }

  override getAttribute(name: string): Value | undefined {
    return this.bounds[["start", "stop", "step"].indexOf(name)];
  }

  override equals(other: Value): boolean {
    return other instanceof Range && equals(this.toSequence(), other.toSequence());
  }

  override toRepr(): string {
    return `range(${this.bounds.slice(0, this.bounds[2] === 1 ? 2 : 3).join(", ")})`;
  }
}

class Cycler extends HostObject {
  private static readonly methods: Methods<Cycler> = {
    next: method([], (cycler) => cycler.items[cycler.turns++ % cycler.items.length] ?? null),
    reset: mutator([], (cycler) => (cycler.turns = 0)),
  };

  readonly typeName = "Cycler";
  private readonly items: readonly Value[];
  private turns = 0;

  constructor(items: readonly Value[]) {
    super();
    if (items.length === 0) throw fault("cycler() needs at least one item");
    this.items = items;
  }

  override getAttribute(name: string): Value | undefined {
    return name === "current" ? this.items[this.turns % this.items.length] : bindMethod(Cycler.methods, this, name);
  }
}

/** `dict`, through which `dict.fromkeys` is reached. */
class DictClass extends NativeFunction {
  override getAttribute(name: string): Value | undefined {
    return name === "fromkeys" ? bindMethod(DICT_METHODS, new Dict(), name) : undefined;
  }
}

function range(call: Call): Range {
  const bounds = bindArguments("range", ["start", "stop?", "step?"], call);
  const [first = 0, second, step = 1] = bounds.map((bound) => expectInt(bound ?? null, "Each bound of a range"));
  return second === undefined ? new Range(0, first, step) : new Range(first, second, step);
}

/** Jinja's own globals, and dbt's `return`. */
export const JINJA_GLOBALS: readonly NativeFunction[] = [
  RETURN,
  new NativeFunction("range", range),
  new DictClass("dict", dictFromArguments),
  new NativeFunction("namespace", (call) => new Namespace(dictFromArguments(call))),
  new NativeFunction("cycler", ({ args }) => new Cycler(args)),
  native("joiner", ["sep?"], ([separator = ", "]) => {
    let calls = 0;
    return native("joiner", [], () => (calls++ === 0 ? "" : separator));
  }),
  new NativeFunction("lipsum", () => {
    throw fault("lipsum() is not supported", "Its random text would change the compiled SQL on every run.");
  }),
];
