import type { SourceLocation } from "../../errors/error.ts";
import { fault } from "./fault.ts";

/**
 * What a template computes with. `null` is None, an array is a list, and a `number` is always an int
 * (a `bigint` only beyond 2^53): floats are `Float`, so that 2.0 prints as such.
 */
export type Value = null | boolean | string | number | bigint | Value[] | HostObject;

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "//" | "%" | "**";

/** Work that may wait on the database. `yield*` it from a generator, or give it to `runSync` or `runAsync`. */
export type Steps<T> = Generator<Promise<unknown>, T, unknown>;

/** What a native function gives back. Only a promise suspends the render. */
export type Outcome = Value | Promise<Value> | Steps<Value>;

export type Keywords = ReadonlyMap<string, Value>;

/** The names that a template can see. Asked at each use, so it may build values lazily. */
export interface Globals {
  lookup(name: string): Value | undefined;
  /** For suggestions when a name is undefined. */
  names?(): Iterable<string>;
}

/** One call from a template. */
export interface Call {
  readonly args: readonly Value[];
  readonly kwargs: Keywords;
  /** Those of the calling template or macro. */
  readonly globals: Globals;
  /** Where the call is written. */
  location(): SourceLocation;
  /** Calls a macro, a `caller` or any other callable, as part of the same render. */
  invoke(callee: Value, args?: readonly Value[], kwargs?: Keywords): Steps<Value>;
}

/**
 * Any value that is not a primitive or a list. A template reaches only what these methods hand out,
 * never the object's JavaScript properties. `undefined` from any of them means "no such thing".
 */
export abstract class HostObject {
  /** Python's name for the type, for messages. */
  abstract readonly typeName: string;
  /** `x.name`, and `x['name']` when there is no such item. */
  getAttribute?(name: string): Value | undefined;
  /** Serves `x.field.name` and `x.field.value`, where `x.field` is text here and one of Python's text enums in dbt. */
  enumAt?(field: string): Value | undefined;
  /** `x[key]`, and `x.key` when there is no such attribute. Without it, `toSequence` serves integer keys. */
  getItem?(key: Value): Value | undefined;
  call?(call: Call): Outcome;
  /** Makes it a sequence: it can then be indexed, sliced, measured and iterated. */
  toSequence?(): readonly Value[];
  /** Makes it a mapping: `is mapping`, `**x`, `dict(x)`, `tojson`. */
  toMapping?(): Iterable<readonly [Value, Value]>;
  iterate?(): Iterable<Value>;
  length?(): number;
  contains?(item: Value): boolean;
  /** `str(x)`. Without it, the repr. */
  toText?(): string;
  toRepr?(): string;
  /** `format(x, spec)`, for a spec that is not empty. */
  format?(spec: string): string | undefined;
  /** Without it, identity. Tried on both sides of `==`. */
  equals?(other: Value): boolean;
  /** Equal for equal values, so that they are one key of a dict or set. Without it, identity. */
  hashKey?(): string;
  /** Negative, zero or positive, for `<` and sorting. */
  compare?(other: Value): number | undefined;
  /** Without it, whether the length is not zero, or else true. */
  isTruthy?(): boolean;
  /** `this op other`, or `other op this` when `isReflected`. */
  operate?(operator: ArithmeticOperator, other: Value, isReflected: boolean): Value | undefined;
}

export class Float extends HostObject {
  readonly typeName = "float";
  readonly value: number;

  constructor(value: number) {
    super();
    this.value = value;
  }

  override isTruthy(): boolean {
    return this.value !== 0;
  }

  toJSON(): number {
    return this.value;
  }
}

export class Tuple extends HostObject {
  readonly typeName = "tuple";
  readonly items: readonly Value[];

  constructor(items: readonly Value[]) {
    super();
    this.items = items;
  }

  override toSequence(): readonly Value[] {
    return this.items;
  }

  toJSON(): readonly Value[] {
    return this.items;
  }
}

/** A missing name, attribute or item. It prints as nothing and is false; most other uses are errors. */
export class Undefined extends HostObject {
  readonly typeName = "Undefined";
  /** Builds the error lazily, since most undefined values are only tested. */
  readonly toError: () => Error;
  /** While a project is parsed, dbt lets an undefined name be called and looked into. */
  readonly isLenient: boolean;

  constructor(reason: string | (() => Error), isLenient = false) {
    super();
    this.toError = typeof reason === "string" ? () => fault(reason) : reason;
    this.isLenient = isLenient;
  }

  override toSequence(): readonly Value[] {
    return [];
  }

  override toText(): string {
    return "";
  }

  override toRepr(): string {
    return "Undefined";
  }

  override equals(other: Value): boolean {
    return other instanceof Undefined;
  }

  override hashKey(): string {
    return "";
  }

  toJSON(): null {
    return null;
  }
}

/** The int for a whole number of any size. */
export function toInt(whole: bigint | number): number | bigint {
  if (typeof whole === "number") return Number.isSafeInteger(whole) ? whole + 0 : BigInt(whole);
  const small = Number(whole);
  return Number.isSafeInteger(small) ? small : whole;
}

export function isInt(value: Value | undefined): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

/** The magnitude of a bool, int or float. */
export function numericOf(value: Value): number | bigint | undefined {
  if (isInt(value)) return value;
  if (typeof value === "boolean") return Number(value);
  return value instanceof Float ? value.value : undefined;
}

export function typeNameOf(value: Value): string {
  if (value === null) return "NoneType";
  if (typeof value === "string") return "str";
  if (typeof value === "boolean") return "bool";
  if (isInt(value)) return "int";
  return Array.isArray(value) ? "list" : value.typeName;
}

export function isTruthy(value: Value): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value);
  if (Array.isArray(value)) return value.length > 0;
  return value.isTruthy?.() ?? (value.length?.() ?? value.toSequence?.().length) !== 0;
}

/** The error for a value of the wrong type. An undefined value reports what was missing instead. */
export function wrongType(value: Value, message: string, hint?: string): Error {
  return value instanceof Undefined ? value.toError() : fault(message, hint);
}
