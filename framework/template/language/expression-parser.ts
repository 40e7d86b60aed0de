import lexer from "nunjucks/src/lexer.js";
import nunjucks from "nunjucks/src/parser.js";
import { COMPARISONS } from "../values/compare.ts";
import { LIMITS } from "../values/limits.ts";
import { type ArithmeticOperator, Float, toInt, type Value } from "../values/value.ts";
import {
  type Application,
  type ArgumentList,
  type Comparison,
  createNode,
  type Expression,
  type NodeOf,
} from "./nodes.ts";
import type { Source } from "./source.ts";
import { type Token, TOKEN_END, Tokenizer } from "./tokenizer.ts";

export const CONSTANTS = new Map<string, Value>([
  ["true", true],
  ["True", true],
  ["false", false],
  ["False", false],
  ["none", null],
  ["None", null],
]);
const UNFOLDED_FILTERS = ["map", "random", "reject", "rejectattr", "select", "selectattr"];
const SUM_OPERATORS = ["+", "-"];
const PRODUCT_OPERATORS = ["*", "/", "//", "%"];

/** Jinja's expressions. nunjucks's parser reads the tokens and `or`, `and`, `not` and `**`; the rest differs there. */
export class ExpressionParser extends nunjucks.Parser {
  protected readonly source: Source;
  /** Every name that is read, and every call, in order. */
  protected readonly names: string[] = [];
  readonly calls: NodeOf<"FunCall">[] = [];
  /** Counts what keeps Jinja from folding an expression into a constant. */
  protected variableParts = 0;
  private readonly tokenizer: Tokenizer;
  private depth = 0;

  constructor(source: Source) {
    const tokenizer = new Tokenizer(source);
    super(tokenizer);
    this.tokenizer = tokenizer;
    this.source = source;
  }

  protected unexpected(wanted: string, token = this.peekToken()): Error {
    const found = token.type === TOKEN_END ? "the end of the template" : `'${token.value.trim()}'`;
    const hint = "Look for a missing comma, quote or bracket at or before this point.";
    return this.source.errorAt(token.colno, `Expected ${wanted}, but found ${found}`, hint);
  }

  protected override expect(type: string, wanted = "a name"): Token {
    if (this.peekToken().type !== type) throw this.unexpected(wanted);
    return this.nextToken();
  }

  protected isAt(operator: string): boolean {
    const token = this.peekToken();
    return token.value === operator && token.type === lexer.TOKEN_OPERATOR;
  }

  /** nunjucks takes the token and puts it back, and most tokens are tried a dozen times. */
  protected override skipValue(type: string, value: string): boolean {
    const token = this.peekToken();
    const isMatch = token.value === value && token.type === type;
    if (isMatch) this.nextToken();
    return isMatch;
  }

  protected skipOperator(operator: string): boolean {
    return this.skipValue(lexer.TOKEN_OPERATOR, operator);
  }

  protected expectOperator(operator: string): void {
    if (!this.skipOperator(operator)) throw this.unexpected(`'${operator}'`);
  }

  /** Guards the stack, here and when the tree is walked. */
  protected nested<T>(parse: () => T): T {
    if (++this.depth > LIMITS.syntaxDepth) {
      const message = `Nesting is past the limit of ${LIMITS.syntaxDepth} levels`;
      throw this.source.errorAt(this.peekToken().colno, message, "Name the inner parts with `set` or a macro.");
    }
    const parsed = parse();
    this.depth--;
    return parsed;
  }

  /** Items between commas, up to and including `closer`. The last may have a comma too. */
  protected parseItems(closer: string, parseItem: () => void): void {
    while (!this.skipOperator(closer)) {
      parseItem();
      if (!this.skipOperator(",") && !this.isAt(closer)) throw this.unexpected(`',' or '${closer}'`);
    }
  }

  /** An item, or several between commas, which make a tuple. */
  protected parseTuple<T extends Expression>(parseItem: () => T, endWord?: string): T | NodeOf<"Tuple"> {
    const first = parseItem();
    if (!this.isAt(",")) return first;
    const children = [first];
    while (this.skipOperator(",")) {
      const { type, value } = this.peekToken();
      const isAtEnd = type === lexer.TOKEN_BLOCK_END || type === lexer.TOKEN_VARIABLE_END || this.isAt(")");
      if (isAtEnd || (type === lexer.TOKEN_SYMBOL && value === endWord)) break;
      children.push(parseItem());
    }
    return createNode("Tuple", first.colno, { children });
  }

  protected parseValue(): Expression {
    return this.parseTuple(() => this.parseExpression());
  }

  protected override parseInlineIf(): Expression {
    if (this.tokenizer.isBeforeCloser(this.peekToken())) return this.parseAtom();
    let body = this.parseOr();
    while (this.skipSymbol("if")) {
      const cond = this.parseOr();
      const else_ = this.skipSymbol("else") ? this.nested(() => this.parseInlineIf()) : null;
      body = createNode("InlineIf", body.colno, { cond, body, else_ });
    }
    return body;
  }

  /** Comparisons chain, and `in` is one of them. */
  protected override parseIn(): Expression {
    const expr = this.parseSum();
    const ops: NodeOf<"Compare">["ops"] = [];
    for (;;) {
      const { type, value, colno } = this.peekToken();
      const operator = value === "not" ? "not in" : value;
      if (type === lexer.TOKEN_STRING || !Object.hasOwn(COMPARISONS, operator)) break;
      this.nextToken();
      if (value === "not" && !this.skipSymbol("in")) throw this.unexpected("'in'");
      ops.push({ type: operator as Comparison, expr: this.parseSum(), offset: colno });
    }
    return ops.length === 0 ? expr : createNode("Compare", expr.colno, { expr, ops });
  }

  private parseArithmetic(operators: readonly string[], parseOperand: () => Expression): Expression {
    let left = parseOperand();
    for (;;) {
      const { type, value, colno } = this.peekToken();
      if (type !== lexer.TOKEN_OPERATOR || !operators.includes(value)) return left;
      this.nextToken();
      left = createNode("Arithmetic", colno, { operator: value as ArithmeticOperator, left, right: parseOperand() });
    }
  }

  private parseSum(): Expression {
    return this.parseArithmetic(SUM_OPERATORS, () => this.parseJoined());
  }

  private parseJoined(): Expression {
    const first = this.parseProduct();
    if (!this.isAt("~")) return first;
    const children = [first];
    while (this.skipOperator("~")) children.push(this.parseProduct());
    return createNode("Concat", first.colno, { children });
  }

  private parseProduct(): Expression {
    return this.parseArithmetic(PRODUCT_OPERATORS, () => this.parsePow());
  }

  protected override parseUnary(): Expression {
    let target = this.parseSigned();
    for (;;) {
      if (this.skipOperator("|")) target = createNode("Filter", target.colno, { target, ...this.parseFilterCall() });
      else if (this.skipSymbol("is")) target = this.parseTest(target);
      else if (this.isAt("(")) target = this.parseFunctionCall(target);
      else return target;
    }
  }

  private parseSigned(): Expression {
    const { colno } = this.peekToken();
    const type = this.skipOperator("-") ? "Neg" : this.skipOperator("+") ? "Pos" : undefined;
    if (type) return createNode(type, colno, { target: this.nested(() => this.parseSigned()) });
    let target = this.parseAtom();
    for (;;) {
      if (this.skipOperator(".")) target = this.parseAttribute(target);
      else if (this.skipOperator("[")) target = this.nested(() => this.parseSubscript(target));
      else if (this.isAt("(")) target = this.parseFunctionCall(target);
      else return target;
    }
  }

  private parseAtom(): Expression {
    const token = this.nextToken();
    const { type, value, colno } = token;
    if (type === lexer.TOKEN_SYMBOL) {
      const constant = CONSTANTS.get(value);
      if (constant !== undefined) return createNode("Literal", colno, { value: constant });
      this.names.push(value);
      this.variableParts++;
      return createNode("Symbol", colno, { value });
    }
    if (type === lexer.TOKEN_STRING) {
      let text = value;
      while (this.peekToken().type === lexer.TOKEN_STRING) text += this.nextToken().value;
      return createNode("Literal", colno, { value: text });
    }
    if (type === lexer.TOKEN_INT || type === lexer.TOKEN_FLOAT) {
      const digits = value.replaceAll("_", "");
      const number = type === lexer.TOKEN_INT ? toInt(BigInt(digits)) : new Float(Number(digits));
      return createNode("Literal", colno, { value: number });
    }
    if (type !== lexer.TOKEN_OPERATOR || !"([{".includes(value)) throw this.unexpected("a value", token);
    if (/^\{[{%]/.test(this.source.text.slice(colno, colno + 2))) {
      const hint = "Tags do not nest. Close the one before it, or write the value here without braces.";
      throw this.source.errorAt(colno, "A tag opens inside another tag", hint);
    }
    return this.nested(() => this.parseBracketed(token));
  }

  private parseBracketed({ value: opener, colno }: Token): Expression {
    const children: Expression[] = [];
    if (opener === "(") {
      const inner = this.isAt(")") ? createNode("Tuple", colno, { children }) : this.parseValue();
      this.expectOperator(")");
      return inner;
    }
    this.parseItems(opener === "[" ? "]" : "}", () => {
      children.push(this.parseExpression());
      if (opener === "[") return;
      this.expectOperator(":");
      children.push(this.parseExpression());
    });
    return createNode(opener === "[" ? "Array" : "Dict", colno, { children });
  }

  private parseAttribute(target: Expression): Expression {
    const { type, colno } = this.peekToken();
    if (type === lexer.TOKEN_INT) return createNode("LookupVal", target.colno, { target, val: this.parseAtom() });
    return createNode("Attribute", colno, { target, name: this.expect(lexer.TOKEN_SYMBOL).value });
  }

  private parseSubscript(target: Expression): Expression {
    const parseBound = (): Expression =>
      this.isAt(":") || this.isAt("]") ? createNode("Literal", target.colno, { value: null }) : this.parseValue();
    if (this.isAt("]")) throw this.unexpected("an index");
    const val = parseBound();
    const bounds = [val];
    while (bounds.length < 3 && this.skipOperator(":")) bounds.push(parseBound());
    this.expectOperator("]");
    if (bounds.length === 1) return createNode("LookupVal", target.colno, { target, val });
    return createNode("Slice", target.colno, { target, bounds });
  }

  private parseFunctionCall(name: Expression): Expression {
    const call = createNode("FunCall", name.colno, { name, args: this.parseArguments() });
    this.calls.push(call);
    this.variableParts++;
    return call;
  }

  private parseArguments(): ArgumentList {
    const args: ArgumentList = { positional: [] };
    this.expectOperator("(");
    this.nested(() => this.parseItems(")", () => this.parseArgument(args)));
    return args;
  }

  private parseArgument(args: ArgumentList): void {
    const { colno } = this.peekToken();
    const misplaced = (problem: string): Error =>
      this.source.errorAt(colno, problem, "Give each argument once: plain ones, then name=value, then **kwargs.");
    if (args.keywordSpread) throw misplaced("No argument may follow **kwargs");
    if (this.skipOperator("**")) {
      args.keywordSpread = this.parseExpression();
    } else if (!args.spread && this.skipOperator("*")) {
      args.spread = this.parseExpression();
    } else {
      const argument = this.parseExpression();
      if (argument.typename === "Symbol" && this.skipOperator("=")) {
        this.names.pop();
        this.variableParts--;
        args.keywords ??= new Map();
        if (args.keywords.has(argument.value)) throw misplaced(`The argument '${argument.value}' is given twice`);
        args.keywords.set(argument.value, this.parseExpression());
      } else if (args.spread || args.keywords) throw misplaced("This argument needs a name");
      else args.positional.push(argument);
    }
  }

  protected parseFilterCall(): Application {
    const name = this.parseFilterName();
    if (UNFOLDED_FILTERS.includes(name.value)) this.variableParts++;
    return { name, args: this.isAt("(") ? this.parseArguments() : undefined };
  }

  private parseTest(target: Expression): Expression {
    const isNegated = this.skipSymbol("not");
    const application = this.parseFilterCall();
    if (!application.args && this.isAtBareArgument()) {
      application.args = { positional: [this.parseSigned()] };
    }
    const test = createNode("Test", target.colno, { target, ...application });
    return isNegated ? createNode("Not", target.colno, { target: test }) : test;
  }

  /** As in `x is divisibleby 3`. */
  private isAtBareArgument(): boolean {
    const { type, value } = this.peekToken();
    if (type === lexer.TOKEN_SYMBOL) return !["else", "or", "and"].includes(value);
    return [lexer.TOKEN_STRING, lexer.TOKEN_INT, lexer.TOKEN_FLOAT].includes(type) || this.isAt("[") || this.isAt("{");
  }
}
