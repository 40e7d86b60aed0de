import type { SourceLocation } from "../../errors/error.ts";
import { type Call, type Globals, HostObject, type Steps, type Value } from "../values/value.ts";
import { callMacro } from "./execute.ts";
import { dottedName, type NodeOf } from "./nodes.ts";
import { Parser } from "./parser.ts";
import { normalizeNewlines, Source } from "./source.ts";

/** A whole `macro`, `test` or `materialization` block, as `scanBlocks` finds it. */
export interface MacroBlock {
  readonly name: string;
  readonly text: string;
  readonly location: SourceLocation;
}

interface ParsedMacro {
  readonly source: Source;
  readonly node: NodeOf<"Macro">;
  readonly adapter: string;
  readonly calls: readonly NodeOf<"FunCall">[];
}

function parseMacro({ text, location }: MacroBlock): ParsedMacro {
  const source = new Source(normalizeNewlines(text), location);
  const parser = new Parser(source);
  const node = parser.parseAsRoot().children.find((child) => child.typename === "Macro");
  if (!node) throw source.errorAt(0, "Expected a macro here");
  return { source, node, adapter: parser.adapter, calls: parser.calls };
}

/** A project's or package's macro. It runs with the globals of whoever calls it, so one instance serves every node. */
export class Macro extends HostObject {
  readonly typeName = "Macro";
  readonly name: string;
  private readonly parse: () => ParsedMacro;
  private readonly globals: Globals | undefined;

  constructor(name: string, parse: () => ParsedMacro, globals?: Globals) {
    super();
    this.name = name;
    this.parse = parse;
    this.globals = globals;
  }

  /** The same macro, running with these globals whoever calls it. */
  bind(globals: Globals): Macro {
    return new Macro(this.name, this.parse, globals);
  }

  /** Throws if the macro has a syntax error. */
  check(): void {
    this.parse();
  }

  get parameters(): string[] {
    return this.parse().node.parameters.map(({ name }) => name);
  }

  /** The adapter that a materialization is for, or "default". */
  get adapter(): string {
    return this.parse().adapter;
  }

  /** The names that the body calls, such as `ref` or `dbt_utils.star`. */
  calledNames(): string[] {
    return [...new Set(this.parse().calls.flatMap((call) => dottedName(call.name) ?? []))];
  }

  override call(call: Call): Steps<Value> {
    const { node, source } = this.parse();
    return callMacro(node, { source, globals: this.globals ?? call.globals, isLenient: false }, call);
  }

  override toRepr(): string {
    return `<Macro '${this.name}'>`;
  }
}

/** Costs nothing until the macro is first used, when it is parsed once. */
export function defineMacro(block: MacroBlock): Macro {
  let parsed: ParsedMacro | undefined;
  return new Macro(block.name, () => (parsed ??= parseMacro(block)));
}
