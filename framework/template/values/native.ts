import { didYouMean } from "../../errors/suggest.ts";
import { fault } from "./fault.ts";
import { type Call, HostObject, type Keywords, type Outcome, typeNameOf, type Value, wrongType } from "./value.ts";

export const NO_KEYWORDS: Keywords = new Map();

export type Arguments = Pick<Call, "args" | "kwargs">;

/** One value for each parameter. A name ending in `?` is optional, and `undefined` when it was not given. */
export type Bound<Names extends readonly string[]> = {
  -readonly [Index in keyof Names]: Names[Index] extends `${string}?` ? Value | undefined : Value;
};

/**
 * Matches positional and keyword arguments to parameters, as Python does.
 *
 * @example const [name, fallback = null] = bindArguments("var", ["name", "default?"], call);
 */
export function bindArguments<const Names extends readonly string[]>(
  functionName: string,
  parameters: Names,
  { args, kwargs }: Arguments,
): Bound<Names> {
  if (args.length > parameters.length) {
    throw fault(`${functionName}() takes at most ${parameters.length} argument(s), but got ${args.length}`);
  }
  const bound: (Value | undefined)[] = args.slice();
  for (const [keyword, value] of kwargs) {
    const names = parameters.map((parameter) => parameter.replace("?", ""));
    const index = names.indexOf(keyword);
    if (index === -1) {
      throw fault(`${functionName}() got an unexpected keyword argument '${keyword}'`, didYouMean(keyword, names));
    }
    if (index < args.length) throw fault(`${functionName}() got multiple values for argument '${keyword}'`);
    bound[index] = value;
  }
  for (let index = args.length; index < parameters.length; index++) {
    if (bound[index] === undefined && !parameters[index]?.endsWith("?")) {
      throw fault(`${functionName}() is missing its argument '${parameters[index]}'`);
    }
  }
  return bound as Bound<Names>;
}

/** A function written in TypeScript, which gets its arguments as they were passed. */
export class NativeFunction extends HostObject {
  readonly typeName = "function";
  readonly name: string;
  private readonly body: (call: Call) => Outcome;

  constructor(name: string, body: (call: Call) => Outcome) {
    super();
    this.name = name;
    this.body = body;
  }

  override call(call: Call): Outcome {
    return this.body(call);
  }

  override toRepr(): string {
    return `<function ${this.name}>`;
  }
}

/**
 * A native function with named parameters. Its body may return a value, a promise, or be a generator.
 *
 * @example native("log", ["msg", "info?"], ([message, info = false], call) => ...)
 */
export function native<const Names extends readonly string[]>(
  name: string,
  parameters: Names,
  body: (values: Bound<Names>, call: Call) => Outcome,
): NativeFunction {
  return new NativeFunction(name, (call) => body(bindArguments(name, parameters, call), call));
}

/** A fixed set of attributes, such as `exceptions` or `api`. */
export class Module extends HostObject {
  readonly typeName: string;
  private readonly members: Readonly<Record<string, Value>>;

  constructor(name: string, members: Readonly<Record<string, Value>>) {
    super();
    this.typeName = name;
    this.members = members;
  }

  /** Each function under its own name. */
  static membersOf(functions: readonly NativeFunction[]): Record<string, Value> {
    return Object.fromEntries(functions.map((member) => [member.name, member]));
  }

  override getAttribute(name: string): Value | undefined {
    return ownEntry(this.members, name);
  }
}

/** Looks a template's name up in a table, without ever reaching the table's prototype. */
export function ownEntry<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function expectText(value: Value, what: string): string {
  if (typeof value === "string") return value;
  throw wrongType(value, `${what} must be str, not ${typeNameOf(value)}`);
}

export function expectInt(value: Value, what: string): number {
  if (typeof value === "object" || typeof value === "string") {
    throw wrongType(value, `${what} must be int, not ${typeNameOf(value)}`, "Convert it with `| int`.");
  }
  return Number(value);
}

/** A method, filter or test: a function of the value that it is applied to. */
export type Method<Self, Result = Value> = (self: Self, given: Arguments, name: string) => Result;

/** Methods by name. One that calls back into templates takes the whole call. */
export type Methods<Self> = Readonly<Record<string, (self: Self, call: Call, name: string) => Outcome>>;

/** @example const methods: Methods<string> = { zfill: method(["width"], (text, width) => ...) }; */
export function method<Self, const Names extends readonly string[], Result extends Outcome = Value>(
  parameters: Names,
  body: (self: Self, ...values: Bound<Names>) => Result,
): Method<Self, Result> {
  return (self, given, name) => body(self, ...bindArguments(name, parameters, given));
}

/** The method of that name, ready to be called on `self`. */
export function bindMethod<Self>(methods: Methods<Self>, self: Self, name: string): NativeFunction | undefined {
  const body = ownEntry(methods, name);
  return body && new NativeFunction(name, (call) => body(self, call, name));
}

/** A method that changes its object and, as in Python, gives None. */
export function mutator<Self, const Names extends readonly string[]>(
  parameters: Names,
  change: (self: Self, ...values: Bound<Names>) => unknown,
): Method<Self> {
  return method(parameters, (self: Self, ...values: Bound<Names>) => {
    change(self, ...values);
    return null;
  });
}
