import { didYouMean } from "../../errors/suggest.ts";
import { lookUpAttribute, lookUpItem } from "../stdlib/attributes.ts";
import { builtin, BUILTIN_NAMES } from "../stdlib/builtins.ts";
import { applyFilter, applyTest, MARKING_FILTERS } from "../stdlib/registry.ts";
import { applySign, operate } from "../stdlib/operators.ts";
import { Dict } from "../values/collections.ts";
import { COMPARISONS } from "../values/compare.ts";
import { fault } from "../values/fault.ts";
import { type Arguments, expectText, NO_KEYWORDS } from "../values/native.ts";
import { mappingOf, slice, toList } from "../values/sequence.ts";
import { isSettled, settle } from "../values/steps.ts";
import { joinText, toText } from "../values/text.ts";
import {
  HostObject,
  isTruthy,
  type Steps,
  Tuple,
  typeNameOf,
  Undefined,
  type Value,
  wrongType,
} from "../values/value.ts";
import { Loop } from "./loop.ts";
import type { Application, ArgumentList, Expression, NodeOf } from "./nodes.ts";
import { CallSite, type Frame } from "./render.ts";

const NO_ARGUMENTS: Arguments = { args: [], kwargs: NO_KEYWORDS };
const NO_ELSE = new Undefined("this inline 'if' was false and has no 'else'");

function undefinedName(name: string, frame: Frame): Error {
  const known = [...frame.localNames(), ...(frame.activation.globals.names?.() ?? []), ...BUILTIN_NAMES];
  const advice = "Check its spelling. If it comes from a package, list that in packages.yml and run `tsdbt deps`.";
  return fault(`'${name}' is undefined`, didYouMean(name, known) ?? advice);
}

export function resolveName(name: string, frame: Frame): Value {
  const local = frame.get(name);
  if (local !== undefined) return local;
  const { globals, isLenient } = frame.activation;
  const global = globals.lookup(name);
  if (global !== undefined) return global;
  return builtin(name) ?? new Undefined(() => undefinedName(name, frame), isLenient);
}

/** A literal's or a name's value. Most operands are one, and this spares them a generator. */
function immediate(node: Expression, frame: Frame): Value | undefined {
  if (node.typename === "Literal") return node.value;
  if (node.typename !== "Symbol") return undefined;
  frame.activation.offset = node.colno;
  return resolveName(node.value, frame);
}

export function* evaluateAll(nodes: readonly Expression[], frame: Frame): Steps<Value[]> {
  const values: Value[] = [];
  for (const node of nodes) {
    const value = immediate(node, frame);
    values.push(value === undefined ? yield* evaluate(node, frame) : value);
  }
  return values;
}

export function* evaluateArguments(list: ArgumentList, frame: Frame): Steps<Arguments> {
  let args = yield* evaluateAll(list.positional, frame);
  if (list.spread) args = args.concat(toList(yield* evaluate(list.spread, frame)));
  if (!list.keywords && !list.keywordSpread) return { args, kwargs: NO_KEYWORDS };
  const kwargs = new Map<string, Value>();
  for (const [name, node] of list.keywords ?? []) kwargs.set(name, yield* evaluate(node, frame));
  if (list.keywordSpread) {
    const spread = yield* evaluate(list.keywordSpread, frame);
    const entries = mappingOf(spread);
    if (!entries) throw wrongType(spread, `argument after ** must be a mapping, not ${typeNameOf(spread)}`);
    for (const [key, value] of entries) {
      const name = expectText(key, "a keyword");
      if (kwargs.has(name)) throw fault(`got multiple values for keyword argument '${name}'`);
      kwargs.set(name, value);
    }
  }
  return { args, kwargs };
}

export function* evaluateCall(node: NodeOf<"FunCall">, frame: Frame, caller?: Value): Steps<Value> {
  const callee = immediate(node.name, frame) ?? (yield* evaluate(node.name, frame));
  const { args, kwargs } = yield* evaluateArguments(node.args, frame);
  const keywords = caller === undefined ? kwargs : new Map(kwargs).set("caller", caller);
  const outcome = new CallSite(frame.activation, node.colno, args, keywords).dial(callee);
  return isSettled(outcome) ? outcome : yield* settle(outcome);
}

export function* evaluateFilter({ name, args }: Application, value: Value, frame: Frame): Steps<Value> {
  const given = args ? yield* evaluateArguments(args, frame) : NO_ARGUMENTS;
  frame.activation.offset = name.colno;
  const { native } = frame.activation.render;
  // dbt compiles macros for text, so only the template itself can mark a value.
  if (!native || frame.activation.macroName || !MARKING_FILTERS.includes(name.value)) {
    return applyFilter(name.value, value, given);
  }
  native.marked = { filter: name.value, text: toText(value) };
  return native.marked.text;
}

function* evaluateComparison(node: NodeOf<"Compare">, frame: Frame): Steps<Value> {
  let left = yield* evaluate(node.expr, frame);
  for (const { type, expr, offset } of node.ops) {
    const right = yield* evaluate(expr, frame);
    frame.activation.offset = offset;
    if (!COMPARISONS[type](left, right)) return false;
    left = right;
  }
  return true;
}

/** `asEnum` says that the result's `name` or `value` is read next. */
function* evaluateLookup(node: NodeOf<"Attribute" | "LookupVal">, frame: Frame, asEnum = false): Steps<Value> {
  const inner = node.target;
  const readsEnum = node.typename === "Attribute" && (node.name === "name" || node.name === "value");
  const target =
    readsEnum && inner.typename === "Attribute"
      ? yield* evaluateLookup(inner, frame, true)
      : (immediate(inner, frame) ?? (yield* evaluate(inner, frame)));
  const member = asEnum && node.typename === "Attribute" && target instanceof HostObject && target.enumAt?.(node.name);
  if (member) return member;
  const key = node.typename === "Attribute" ? node.name : yield* evaluate(node.val, frame);
  if (target instanceof Loop) yield* target.prepare(key);
  const { activation } = frame;
  activation.offset = target instanceof Undefined ? node.target.colno : node.colno;
  if (node.typename === "Attribute") return lookUpAttribute(target, node.name, activation.isLenient);
  return lookUpItem(target, key, activation.isLenient);
}

type Strict = NodeOf<"Array" | "Tuple" | "Dict" | "Concat" | "Slice" | "Neg" | "Pos" | "Pow" | "Arithmetic">;

function operandsOf(node: Strict): readonly Expression[] {
  if ("children" in node) return node.children;
  if ("left" in node) return [node.left, node.right];
  return "bounds" in node ? [node.target, ...node.bounds] : [node.target];
}

/** For the nodes that always need all of their operands. */
function combine(node: Strict, operands: Value[]): Value {
  const [first = null, second = null, third = null, fourth = null] = operands;
  switch (node.typename) {
    case "Array":
      return operands;
    case "Tuple":
      return new Tuple(operands);
    case "Dict":
      return Dict.fromAlternating(operands);
    case "Concat":
      return joinText(operands.map(toText), "");
    case "Slice":
      return first instanceof Undefined ? lookUpItem(first, null) : slice(first, second, third, fourth);
    case "Neg":
    case "Pos":
      return applySign(node.typename === "Neg" ? "-" : "+", first);
    case "Pow":
    case "Arithmetic":
      return operate(node.typename === "Pow" ? "**" : node.operator, first, second);
  }
}

export function* evaluate(node: Expression, frame: Frame): Steps<Value> {
  switch (node.typename) {
    case "Literal":
    case "Symbol":
      return immediate(node, frame) ?? null;
    case "FunCall":
      return yield* evaluateCall(node, frame);
    case "Attribute":
    case "LookupVal":
      return yield* evaluateLookup(node, frame);
    case "Filter":
      return yield* evaluateFilter(node, yield* evaluate(node.target, frame), frame);
    case "Test": {
      const value = yield* evaluate(node.target, frame);
      const given = node.args ? yield* evaluateArguments(node.args, frame) : NO_ARGUMENTS;
      frame.activation.offset = node.name.colno;
      return applyTest(node.name.value, value, given);
    }
    case "Compare":
      return yield* evaluateComparison(node, frame);
    case "Not":
      return !isTruthy(yield* evaluate(node.target, frame));
    case "And":
    case "Or": {
      const left = yield* evaluate(node.left, frame);
      return isTruthy(left) === (node.typename === "Or") ? left : yield* evaluate(node.right, frame);
    }
    case "InlineIf": {
      const branch = isTruthy(yield* evaluate(node.cond, frame)) ? node.body : node.else_;
      return branch ? yield* evaluate(branch, frame) : NO_ELSE;
    }
    default: {
      const operands = yield* evaluateAll(operandsOf(node), frame);
      frame.activation.offset = node.colno;
      return combine(node, operands);
    }
  }
}
