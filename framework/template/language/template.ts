import type { SourceLocation } from "../../errors/error.ts";
import { Returned } from "../stdlib/globals.ts";
import { fault } from "../values/fault.ts";
import { ownEntry } from "../values/native.ts";
import type { Globals, Keywords, Steps, Value } from "../values/value.ts";
import { execute } from "./execute.ts";
import { convertMarked } from "./literal.ts";
import { createNode, type NodeOf } from "./nodes.ts";
import { type Output, TracedOutput, ValueOutput } from "./output.ts";
import { Parser } from "./parser.ts";
import { type Activation, CallSite, Frame, Render } from "./render.ts";
import { normalizeNewlines, Source } from "./source.ts";

export interface RenderOptions {
  /** As when dbt parses a model: the template itself, though not its macros, may call and look into undefined names. */
  readonly lenient?: boolean;
}

export interface Rendered {
  readonly text: string;
  /** Where `text[offset]` was written, or else the tag that printed it. */
  locate(this: void, offset: number): SourceLocation;
}

export function hasJinja(text: string): boolean {
  return /\{[{%#]/.test(text);
}

function begin(source: Source, globals: Globals, isLenient = false): Activation {
  return { render: new Render(), source, globals, macroName: undefined, isLenient, offset: 0 };
}

/** A parsed template. Give its steps to `runSync` or `runAsync`. */
export class Template {
  private readonly source: Source;
  private readonly body: NodeOf<"NodeList">;

  constructor(source: Source, body: NodeOf<"NodeList">) {
    this.source = source;
    this.body = body;
  }

  private *writeTo(output: Output, activation: Activation): Steps<void> {
    try {
      if ((yield* execute(this.body, new Frame(activation, output))) === undefined) return;
    } catch (thrown) {
      if (!(thrown instanceof Returned)) throw thrown;
    }
    throw fault("return() is called outside a macro", "Print the value with {{ }} instead.");
  }

  *render(globals: Globals, options: RenderOptions = {}): Steps<Rendered> {
    const { source } = this;
    const activation = begin(source, globals, options.lenient);
    const output = new TracedOutput();
    yield* activation.render.run(activation, this.writeTo(output, activation));
    return { text: output.text, locate: (offset) => source.locate(output.sourceOffsetOf(offset)) };
  }

  private *computeValue(activation: Activation): Steps<Value> {
    const native: Render["native"] = (activation.render.native = {});
    const output = new ValueOutput();
    yield* this.writeTo(output, activation);
    const [value] = output.values;
    if (value === undefined || output.values.length > 1) return output.text;
    return native.marked?.text === value ? convertMarked(native.marked.filter, value) : value;
  }

  /** As dbt renders YAML: a template that prints one value gives that value, and any other gives text. */
  renderNative(globals: Globals, options: RenderOptions = {}): Steps<Value> {
    const activation = begin(this.source, globals, options.lenient);
    return activation.render.run(activation, this.computeValue(activation));
  }
}

/**
 * Parses text that starts at `origin` in one of the user's files.
 *
 * @example runSync(parseTemplate("{{ 1 + x }}", { file: "a.sql" }).render(globalsOf({ x: 1 }))).text // "2"
 */
export function parseTemplate(text: string, origin: SourceLocation): Template {
  if (!hasJinja(text)) {
    const children = [createNode("TemplateData", 0, { value: text })];
    return new Template(new Source(text, origin), createNode("NodeList", 0, { children }));
  }
  // Jinja drops one line ending at the end.
  const normalized = normalizeNewlines(text);
  const source = new Source(normalized.endsWith("\n") ? normalized.slice(0, -1) : normalized, origin);
  return new Template(source, new Parser(source).parseAsRoot());
}

/** Calls a macro or another callable from outside any template. `origin` is the place that errors name as the caller. */
export function callValue(
  callee: Value,
  args: readonly Value[],
  kwargs: Keywords,
  globals: Globals,
  origin: SourceLocation,
): Steps<Value> {
  const activation = begin(new Source("", origin), globals);
  function* call(): Steps<Value> {
    return yield* new CallSite(activation, 0, args, kwargs).invoke(callee, args, kwargs);
  }
  return activation.render.run(activation, call());
}

export function globalsOf(values: Readonly<Record<string, Value>>, parent?: Globals): Globals {
  return {
    lookup(name) {
      const value = ownEntry(values, name);
      return value === undefined ? parent?.lookup(name) : value;
    },
    names: () => [...Object.keys(values), ...(parent?.names?.() ?? [])],
  };
}
