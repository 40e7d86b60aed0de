import { fault } from "./fault.ts";
import { HostObject, numericOf, Tuple, typeNameOf, type Value } from "./value.ts";

const identities = new WeakMap<HostObject, string>();
let identityCount = 0;

/** Equal for values that Python takes as one key, such as 1, 1.0 and True. */
function hashOf(value: Value): string {
  if (typeof value === "string") return JSON.stringify(value);
  const numeric = numericOf(value);
  if (numeric !== undefined) return String(Number.isInteger(numeric) ? BigInt(numeric) : numeric);
  if (value instanceof Tuple) return `(${value.items.map(hashOf).join()})`;
  if (Array.isArray(value) || value instanceof Dict || value instanceof PySet) {
    throw fault(
      `unhashable type: '${typeNameOf(value)}'`,
      "A dict key or set member may be text, a number or a tuple.",
    );
  }
  if (!(value instanceof HostObject)) return "None";
  if (value.hashKey) return value.hashKey();
  if (!identities.has(value)) identities.set(value, `#${identityCount++}`);
  return identities.get(value) ?? "";
}

/** Python's dict: insertion order, and any hashable key. */
export class Dict extends HostObject {
  readonly typeName = "dict";
  private readonly map = new Map<Value, Value>();
  /** The stored key for each hash. Text keys, by far the most common, need none. */
  private keysByHash: Map<string, Value> | undefined;

  constructor(entries?: Iterable<readonly [Value, Value]>) {
    super();
    if (entries) for (const [key, value] of entries) this.set(key, value);
  }

  /** From keys and values in turn. */
  static fromAlternating(items: readonly Value[]): Dict {
    const dict = new Dict();
    for (let at = 0; at < items.length; at += 2) dict.set(items[at] ?? null, items[at + 1] ?? null);
    return dict;
  }

  private storedKey(key: Value): Value {
    if (typeof key === "string") return key;
    const hash = hashOf(key);
    return this.keysByHash?.get(hash) ?? key;
  }

  get size(): number {
    return this.map.size;
  }

  get(key: Value): Value | undefined {
    return this.map.get(this.storedKey(key));
  }

  has(key: Value): boolean {
    return this.map.has(this.storedKey(key));
  }

  set(key: Value, value: Value): void {
    const stored = this.storedKey(key);
    if (typeof key !== "string") (this.keysByHash ??= new Map()).set(hashOf(key), stored);
    this.map.set(stored, value);
  }

  delete(key: Value): boolean {
    const wasPresent = this.map.delete(this.storedKey(key));
    if (typeof key !== "string") this.keysByHash?.delete(hashOf(key));
    return wasPresent;
  }

  clear(): void {
    this.map.clear();
    this.keysByHash = undefined;
  }

  keys(): IterableIterator<Value> {
    return this.map.keys();
  }

  values(): IterableIterator<Value> {
    return this.map.values();
  }

  entries(): IterableIterator<[Value, Value]> {
    return this.map.entries();
  }

  override getItem(key: Value): Value | undefined {
    return Array.isArray(key) || key instanceof Dict ? undefined : this.get(key);
  }

  override toMapping(): Iterable<readonly [Value, Value]> {
    return this.entries();
  }

  override iterate(): Iterable<Value> {
    return [...this.keys()];
  }

  override length(): number {
    return this.size;
  }

  override contains(key: Value): boolean {
    return this.has(key);
  }

  toJSON(): object {
    return Object.fromEntries(this.map as Map<string, Value>);
  }
}

/** Python's set, except that it keeps insertion order, so that compiled SQL is the same on every run. */
export class PySet extends HostObject {
  readonly typeName = "set";
  readonly members = new Dict();

  constructor(items: Iterable<Value> = []) {
    super();
    for (const item of items) this.add(item);
  }

  add(item: Value): void {
    this.members.set(item, null);
  }

  override iterate(): Value[] {
    return [...this.members.keys()];
  }

  override length(): number {
    return this.members.size;
  }

  override contains(item: Value): boolean {
    return this.members.has(item);
  }

  toJSON(): Value[] {
    return this.iterate();
  }
}

/** What `map`, `select` and `zip` give: lazy, read once, always true and without a length, as in Python. */
export class PyIterator extends HostObject {
  readonly typeName: string;
  private readonly source: Iterator<Value>;

  constructor(items: Iterable<Value>, typeName = "generator") {
    super();
    this.typeName = typeName;
    this.source = items[Symbol.iterator]();
  }

  override iterate(): Iterable<Value> {
    // Without a `return` method, leaving a loop early keeps the rest readable.
    return { [Symbol.iterator]: () => ({ next: () => this.source.next() }) };
  }
}

/** A tuple whose items are attributes too. With a `label`, it prints as `label(name=value, ...)`. */
export class NamedTuple extends Tuple {
  readonly names: readonly string[];
  readonly label: string | undefined;

  constructor(fields: Readonly<Record<string, Value>>, label?: string) {
    super(Object.values(fields));
    this.names = Object.keys(fields);
    this.label = label;
  }

  override getAttribute(name: string): Value | undefined {
    return this.items[this.names.indexOf(name)];
  }
}
