import type { SourceLocation } from "../../errors/error.ts";
import { type Call, HostObject, type Steps, type Value } from "../values/value.ts";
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
  private readonly block: MacroBlock;
  private parsed: ParsedMacro | undefined;

  constructor(block: MacroBlock) {
    super();
    this.name = block.name;
    this.block = block;
  }

  private parse(): ParsedMacro {
    return (this.parsed ??= parseMacro(this.block));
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
    return callMacro(node, { source, globals: call.globals, isLenient: false }, call);
  }

  override toRepr(): string {
    return `<Macro '${this.name}'>`;
  }
}

/** Costs nothing until the macro is first used, when it is parsed once. */
export function defineMacro(block: MacroBlock): Macro {
  return new Macro(block);
}
