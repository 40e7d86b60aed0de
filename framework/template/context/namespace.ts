import { didYouMean } from "../../errors/suggest.ts";
import { fault } from "../values/fault.ts";
import { native } from "../values/native.ts";
import { HostObject, Tuple, Undefined, type Value } from "../values/value.ts";

/** Names that are looked up on demand and read as a dict: a package's macros, `builtins` or `context`. */
export abstract class Namespace extends HostObject {
  readonly typeName = "dict";

  abstract lookup(name: string): Value | undefined;
  abstract names(): string[];

  override getItem(key: Value): Value | undefined {
    return typeof key === "string" ? this.lookup(key) : undefined;
  }

  override getAttribute(name: string): Value | undefined {
    const pairs = (): Tuple[] => Array.from(this.toMapping(), (pair) => new Tuple(pair));
    if (name === "keys") return native(name, [], () => this.names());
    if (name === "items") return native(name, [], pairs);
    if (name !== "get") return this.lookup(name);
    return native(name, ["key", "default?"], ([key, fallback = null]) =>
      this.contains(key) ? (this.getItem(key) ?? null) : fallback,
    );
  }

  override toMapping(): Iterable<readonly [Value, Value]> {
    return this.names().map((name) => [name, this.lookup(name) ?? null]);
  }

  override iterate(): Iterable<Value> {
    return this.names();
  }

  override contains(key: Value): boolean {
    return typeof key === "string" && this.lookup(key) !== undefined;
  }
}

export interface NameSource {
  readonly lookup: (name: string) => Value | undefined;
  readonly names: () => string[];
}

/** `dbt`, `builtins`, or a package by its name. */
export class NamedNamespace extends Namespace {
  readonly lookup: NameSource["lookup"];
  readonly names: NameSource["names"];
  private readonly name: string;
  private readonly isLenient: boolean;

  constructor(name: string, source: NameSource, isLenient: boolean) {
    super();
    this.name = name;
    this.lookup = source.lookup;
    this.names = source.names;
    this.isLenient = isLenient;
  }

  override getAttribute(name: string): Value {
    const found = super.getAttribute(name);
    if (found !== undefined) return found;
    const missing = (): Error => fault(`${this.name} has no macro '${name}'`, didYouMean(name, this.names()));
    return new Undefined(missing, this.isLenient);
  }
}
