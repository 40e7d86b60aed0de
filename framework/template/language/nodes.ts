import nunjucks from "nunjucks/src/nodes.js";
import type { COMPARISONS } from "../values/compare.ts";
import type { ArithmeticOperator, Value } from "../values/value.ts";

type Binary = { left: Expression; right: Expression };
type Unary = { target: Expression };
type Body = NodeOf<"NodeList">;

export type Comparison = keyof typeof COMPARISONS;

export interface ArgumentList {
  positional: Expression[];
  keywords?: Map<string, Expression>;
  /** `*args` and `**kwargs`. */
  spread?: Expression;
  keywordSpread?: Expression;
}

/** A filter or a test, without the value that it is applied to. */
export interface Application {
  name: NodeOf<"Symbol">;
  args: ArgumentList | undefined;
}

export interface Parameter {
  name: string;
  fallback: Expression | undefined;
}

interface ExpressionFields {
  Literal: { value: Value };
  Symbol: { value: string };
  Array: { children: Expression[] };
  Tuple: { children: Expression[] };
  /** Keys and values in turn. */
  Dict: { children: Expression[] };
  Attribute: Unary & { name: string };
  LookupVal: Unary & { val: Expression };
  Slice: Unary & { bounds: Expression[] };
  FunCall: { name: Expression; args: ArgumentList };
  Filter: Unary & Application;
  Test: Unary & Application;
  InlineIf: { cond: Expression; body: Expression; else_: Expression | null };
  Or: Binary;
  And: Binary;
  Not: Unary;
  Neg: Unary;
  Pos: Unary;
  Pow: Binary;
  Concat: { children: Expression[] };
  Arithmetic: Binary & { operator: ArithmeticOperator };
  Compare: { expr: Expression; ops: { type: Comparison; expr: Expression; offset: number }[] };
}

interface StatementFields {
  NodeList: { children: Statement[] };
  TemplateData: { value: string };
  Print: Unary & { isConstant: boolean };
  Do: Unary;
  If: { cond: Expression; body: Body; else_: Body | NodeOf<"If"> | null };
  For: { name: Target; arr: Expression; cond: Expression | null; isRecursive: boolean; body: Body; else_: Body | null };
  LoopControl: { value: "break" | "continue" };
  Set: { name: Target; value: Expression };
  /** `{% set name %}`, or without a name, `{% filter %}`. */
  Capture: { name: Target | null; filters: Application[]; body: Body };
  With: { names: Target[]; values: Expression[]; body: Body };
  /** `mentions` has those of `varargs`, `kwargs` and `caller` that the body uses, and therefore accepts. */
  Macro: { name: string; parameters: Parameter[]; mentions: ReadonlySet<string>; body: Body };
  CallBlock: { call: NodeOf<"FunCall">; caller: NodeOf<"Macro"> };
}

type Fields = ExpressionFields & StatementFields;

export type NodeType = keyof Fields;
/** `colno` is the offset into the whole source: lines are only counted when a place is asked for. */
export type NodeOf<Type extends NodeType> = Type extends NodeType
  ? { readonly typename: Type; readonly colno: number } & Readonly<Fields[Type]>
  : never;
export type Expression = NodeOf<keyof ExpressionFields>;
export type Statement = NodeOf<Exclude<keyof StatementFields, "NodeList">>;
/** What can be assigned to: a name, a namespace's attribute, or a tuple of them. */
export type Target = NodeOf<"Symbol" | "Attribute" | "Tuple">;

const classes = { ...nunjucks };

/** Makes a node of nunjucks's class of that name, or of a class added for what only Jinja has. */
export function createNode<Type extends NodeType>(type: Type, offset: number, fields: Fields[Type]): NodeOf<Type> {
  const NodeClass = (classes[type] ??= nunjucks.Node.extend(type, { fields: Object.keys(fields) }));
  // nunjucks's constructors would take most of the time of a parse.
  const node = Object.create(NodeClass.prototype) as { colno: number };
  node.colno = offset;
  return Object.assign(node, fields) as unknown as NodeOf<Type>;
}

/** `adapter.dispatch` for a plain chain of names. */
export function dottedName(node: Expression): string | undefined {
  if (node.typename === "Symbol") return node.value;
  if (node.typename !== "Attribute") return undefined;
  const owner = dottedName(node.target);
  return owner && `${owner}.${node.name}`;
}
