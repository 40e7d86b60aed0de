import { Dict } from "../values/collections.ts";
import { equals } from "../values/compare.ts";
import { native } from "../values/native.ts";
import { sequenceOf } from "../values/sequence.ts";
import { toRepr } from "../values/text.ts";
import { HostObject, Tuple, type Value } from "../values/value.ts";
import { memberOf, type Members, method } from "./members.ts";

/** A result's row, column, list of rows or list of columns: a sequence whose items may also have names. */
export class NamedSequence extends HostObject {
  readonly typeName: string;
  readonly items: readonly Value[];
  readonly names: readonly string[] | undefined;
  private readonly extras: Members<NamedSequence>;

  constructor(
    typeName: string,
    items: readonly Value[],
    names?: readonly string[],
    extras: Members<NamedSequence> = {},
  ) {
    super();
    this.typeName = typeName;
    this.items = items;
    this.names = names;
    this.extras = extras;
  }

  pairs(): [Value, Value][] {
    return (this.names ?? []).map((name, index) => [name, this.items[index] ?? null]);
  }

  override toSequence(): readonly Value[] {
    return this.items;
  }

  override getItem(key: Value): Value | undefined {
    if (typeof key === "number") return this.items.at(key);
    return typeof key === "string" ? this.items[this.names?.indexOf(key) ?? -1] : undefined;
  }

  override getAttribute(name: string): Value | undefined {
    const extra = memberOf(this.extras, this, name);
    return extra === undefined ? memberOf(MEMBERS, this, name) : extra;
  }

  override equals(other: Value): boolean {
    const items = sequenceOf(other);
    return items !== undefined && equals(new Tuple(this.items), new Tuple(items));
  }

  override toRepr(): string {
    const shown = this.items.slice(0, 5).map(toRepr);
    return `<agate.${this.typeName}: (${shown.join(", ")}${this.items.length > 5 ? ", ..." : ""})>`;
  }
}

const MEMBERS: Members<NamedSequence> = {
  values: method("values", ({ items }) => new Tuple(items)),
  keys: method("keys", ({ names }) => (names === undefined ? null : new Tuple(names))),
  items: method("items", (sequence) => new Tuple(sequence.pairs().map((pair) => new Tuple(pair)))),
  dict: method("dict", (sequence) => new Dict(sequence.pairs())),
  get: (sequence) =>
    native("get", ["key", "default?"], ([key, fallback = null]) => {
      const item = sequence.getItem(key);
      return item === undefined ? fallback : item;
    }),
};
