import { TsdbtError } from "../../errors/error.ts";
import { applySign } from "../stdlib/operators.ts";
import { Dict } from "../values/collections.ts";
import { fault } from "../values/fault.ts";
import { toRepr } from "../values/text.ts";
import { Float, isInt, Tuple, type Value } from "../values/value.ts";
import type { Expression } from "./nodes.ts";
import { Parser } from "./parser.ts";
import { Source } from "./source.ts";

function literalOf(node: Expression, source: Source): Value {
  const all = (nodes: readonly Expression[]): Value[] => nodes.map((child) => literalOf(child, source));
  // Jinja's `true`, `false` and `none` are not Python's.
  if (node.typename === "Literal" && !/[a-z]/.test(source.text.charAt(node.colno))) return node.value;
  if (node.typename === "Array") return all(node.children);
  if (node.typename === "Tuple") return new Tuple(all(node.children));
  if (node.typename === "Neg" || node.typename === "Pos") {
    return applySign(node.typename === "Neg" ? "-" : "+", literalOf(node.target, source));
  }
  if (node.typename === "Dict") return Dict.fromAlternating(all(node.children));
  throw fault("Not a literal");
}

/** Python's `literal_eval`, or else the text itself. */
function readLiteral(text: string): Value {
  // Python has these two spellings of a float, and Jinja does not.
  if (/^\s*[+-]?(?:\d+\.|\.\d+)(?:e[+-]?\d+)?\s*$/i.test(text)) return new Float(Number(text));
  const source = new Source(`{{ ${text} }}`, { file: "" });
  try {
    const [only, ...others] = new Parser(source).parseAsRoot().children;
    return only?.typename === "Print" && others.length === 0 ? literalOf(only.target, source) : text;
  } catch (error) {
    if (error instanceof TsdbtError) return text;
    throw error;
  }
}

/** What text stands for once `as_text`, `as_native`, `as_bool` or `as_number` has marked it. */
export function convertMarked(filter: string, text: string): Value {
  const value = filter === "as_text" ? text : readLiteral(text);
  if (filter === "as_bool" && typeof value !== "boolean") {
    throw fault(`Could not convert value ${toRepr(text)} into type 'bool'`, "as_bool takes True or False, so spelled.");
  }
  if (filter === "as_number" && !isInt(value) && !(value instanceof Float)) {
    throw fault(
      `Could not convert value ${toRepr(text)} into type 'number'`,
      "as_number takes digits, as in 8 or 1.5.",
    );
  }
  return value;
}
