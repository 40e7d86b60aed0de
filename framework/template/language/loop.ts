import { equals } from "../values/compare.ts";
import { fault } from "../values/fault.ts";
import { checkItemCount } from "../values/limits.ts";
import { bindArguments, NativeFunction } from "../values/native.ts";
import { iterate, sizeOf } from "../values/sequence.ts";
import { runSync } from "../values/steps.ts";
import { type Call, HostObject, type Steps, Undefined, type Value } from "../values/value.ts";

export interface LoopSource {
  readonly items: Value;
  /** The `if` of `for ... if`. */
  readonly accepts: ((item: Value) => Steps<boolean>) | undefined;
  readonly depth: number;
  readonly recurse: ((items: Value, call: Call) => Steps<Value>) | undefined;
}

/** The `loop` variable. As in Jinja it reads ahead only when asked to, since the body may change what comes next. */
export class Loop extends HostObject {
  readonly typeName = "LoopContext";
  private readonly source: LoopSource;
  private readonly seen: Value[] = [];
  private readonly iterator: Iterator<Value>;
  private index = -1;
  private total: number | undefined;
  private lastChanged: Value[] | undefined;

  constructor(source: LoopSource) {
    super();
    this.source = source;
    this.iterator = iterate(source.items)[Symbol.iterator]();
  }

  private *readUntil(count: number): Steps<void> {
    const { accepts } = this.source;
    while (this.seen.length < count) {
      const next = this.iterator.next();
      if (next.done) return;
      if (!accepts || (yield* accepts(next.value))) checkItemCount(this.seen.push(next.value));
    }
  }

  *advance(): Steps<Value | undefined> {
    yield* this.readUntil(++this.index + 1);
    return this.seen[this.index];
  }

  /** Reads as far ahead as this attribute needs. */
  *prepare(name: Value): Steps<void> {
    if (name === "last" || name === "nextitem") yield* this.readUntil(this.index + 2);
    if (name !== "length" && name !== "revindex" && name !== "revindex0") return;
    if (!this.source.accepts) this.total ??= sizeOf(this.source.items);
    if (this.total === undefined) yield* this.readUntil(Infinity);
  }

  override length(): number {
    runSync(this.prepare("length"));
    return this.total ?? this.seen.length;
  }

  override toRepr(): string {
    return `<LoopContext ${this.index + 1}/${this.length()}>`;
  }

  private neighbour(step: number): Value {
    const item = this.seen[this.index + step];
    return item === undefined ? new Undefined(`there is no ${step < 0 ? "previous" : "next"} item`) : item;
  }

  override getAttribute(name: string): Value | undefined {
    const { index, seen } = this;
    switch (name) {
      case "index":
        return index + 1;
      case "index0":
        return index;
      case "revindex":
        return this.length() - index;
      case "revindex0":
        return this.length() - index - 1;
      case "first":
        return index === 0;
      case "last":
        return index === seen.length - 1;
      case "length":
        return this.length();
      case "depth":
        return this.source.depth + 1;
      case "depth0":
        return this.source.depth;
      case "previtem":
        return this.neighbour(-1);
      case "nextitem":
        return this.neighbour(1);
      case "cycle":
        return new NativeFunction(name, ({ args }) => {
          if (args.length === 0) throw fault("loop.cycle() needs the items to cycle through");
          return args[this.index % args.length] ?? null;
        });
      case "changed":
        return new NativeFunction(name, ({ args }) => {
          const previous = this.lastChanged;
          this.lastChanged = [...args];
          return previous === undefined || !equals(previous, this.lastChanged);
        });
      default:
        return undefined;
    }
  }

  override call(call: Call): Steps<Value> {
    const [items] = bindArguments("loop", ["iterable"], call);
    if (this.source.recurse) return this.source.recurse(items, call);
    throw fault("This loop cannot be called", "Mark it: {% for item in items recursive %}.");
  }
}
