import { equals } from "../values/compare.ts";
import { fault } from "../values/fault.ts";
import { checkItemCount } from "../values/limits.ts";
import { bindArguments, NativeFunction } from "../values/native.ts";
import { type Call, HostObject, type Steps, Undefined, type Value } from "../values/value.ts";

export interface LoopSource {
  readonly items: Iterator<Value>;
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
  private index = -1;
  private lastChanged: Value[] | undefined;

  constructor(source: LoopSource) {
    super();
    this.source = source;
  }

  private *readUntil(count: number): Steps<void> {
    const { items, accepts } = this.source;
    while (this.seen.length < count) {
      const next = items.next();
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
    if (name === "length" || name === "revindex" || name === "revindex0") yield* this.readUntil(Infinity);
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
        return seen.length - index;
      case "revindex0":
        return seen.length - index - 1;
      case "first":
        return index === 0;
      case "last":
        return index === seen.length - 1;
      case "length":
        return seen.length;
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
