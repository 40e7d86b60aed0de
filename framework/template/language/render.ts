import { type SourceLocation, TsdbtError } from "../../errors/error.ts";
import { fault } from "../values/fault.ts";
import { LIMITS, pastLimit } from "../values/limits.ts";
import { NO_KEYWORDS } from "../values/native.ts";
import { settle } from "../values/steps.ts";
import {
  type Call,
  type Globals,
  HostObject,
  type Keywords,
  type Outcome,
  type Steps,
  typeNameOf,
  Undefined,
  type Value,
  wrongType,
} from "../values/value.ts";
import type { Output } from "./output.ts";
import type { Source } from "./source.ts";

/** A template or macro that is running, and how far it has got. */
export interface Activation {
  readonly render: Render;
  readonly source: Source;
  readonly globals: Globals;
  readonly macroName: string | undefined;
  readonly isLenient: boolean;
  offset: number;
}

const SHOWN_CALLS = 12;
const explained = new WeakSet<TsdbtError>();

/** What one render shares across all of its macro calls. */
export class Render {
  private readonly stack: Activation[] = [];
  private steps = 0;
  /** Set for a native render: the last text that `as_bool` or its kin marked for conversion. */
  native: { marked?: { readonly filter: string; readonly text: string } } | undefined;

  countStep(): void {
    if (++this.steps > LIMITS.steps) throw pastLimit("This template", LIMITS.steps, "loop turns and macro calls");
  }

  /** Runs `body` as the innermost activation, and gives any error from it a place. */
  *run<T>(activation: Activation, body: Steps<T>): Steps<T> {
    if (this.stack.length > LIMITS.macroDepth) throw pastLimit("This recursion", LIMITS.macroDepth, "nested calls");
    this.countStep();
    this.stack.push(activation);
    try {
      return yield* body;
    } catch (error) {
      throw this.explain(error);
    } finally {
      this.stack.pop();
    }
  }

  private explain(thrown: unknown): unknown {
    // The engine's own limits: the depth of the stack, and the size of a string, array or integer.
    const error =
      thrown instanceof RangeError
        ? fault(`This is too large or too deeply nested (${thrown.message})`, "Look for a value that contains itself.")
        : thrown;
    if (!(error instanceof TsdbtError) || explained.has(error)) return error;
    const places = this.stack.map(({ source, offset }) => source.locate(offset));
    const chain = this.stack.slice(1).map(({ macroName }, index) => {
      const { file, line } = places[index] ?? {};
      return `in ${macroName}(), called from ${file}:${line}`;
    });
    if (chain.length > SHOWN_CALLS) chain.splice(SHOWN_CALLS / 2, chain.length - SHOWN_CALLS, "...");
    const placed = new TsdbtError(error.code, error.message, {
      location: error.location ?? places.at(-1),
      hint: error.hint,
      details: [...error.details, ...chain.reverse()],
      cause: error,
    });
    explained.add(placed);
    return placed;
  }
}

/** One scope of names. A loop's turn, a macro and a `with` each have their own. */
export class Frame {
  readonly activation: Activation;
  readonly output: Output;
  private readonly parent: Frame | undefined;
  private names: Map<string, Value> | undefined;

  constructor(activation: Activation, output: Output, parent?: Frame) {
    this.activation = activation;
    this.output = output;
    this.parent = parent;
  }

  child(output = this.output): Frame {
    return new Frame(this.activation, output, this);
  }

  get(name: string): Value | undefined {
    const value = this.names?.get(name);
    return value === undefined ? this.parent?.get(name) : value;
  }

  set(name: string, value: Value): void {
    (this.names ??= new Map()).set(name, value);
  }

  localNames(): string[] {
    return [...(this.names?.keys() ?? []), ...(this.parent?.localNames() ?? [])];
  }
}

export class CallSite implements Call {
  readonly args: readonly Value[];
  readonly kwargs: Keywords;
  readonly activation: Activation;
  private readonly offset: number;

  constructor(activation: Activation, offset: number, args: readonly Value[], kwargs: Keywords) {
    this.activation = activation;
    this.offset = offset;
    this.args = args;
    this.kwargs = kwargs;
  }

  get globals(): Globals {
    return this.activation.globals;
  }

  location(): SourceLocation {
    return this.activation.source.locate(this.offset);
  }

  invoke(callee: Value, args: readonly Value[] = [], kwargs = NO_KEYWORDS): Steps<Value> {
    return settle(new CallSite(this.activation, this.offset, args, kwargs).dial(callee));
  }

  dial(callee: Value): Outcome {
    this.activation.offset = this.offset;
    if (callee instanceof HostObject && callee.call) return callee.call(this);
    if (callee instanceof Undefined && callee.isLenient) return callee;
    throw wrongType(
      callee,
      `'${typeNameOf(callee)}' object is not callable`,
      "A variable may be hiding a macro's name.",
    );
  }
}

/** The activation that made a call, which a macro joins. */
export function callerOf(call: Call): Activation {
  if (call instanceof CallSite) return call.activation;
  throw new Error("A macro must be given the call as it was made; use call.invoke to change its arguments");
}
