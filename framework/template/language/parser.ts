import lexer from "nunjucks/src/lexer.js";
import { didYouMean } from "../../errors/suggest.ts";
import { CONSTANTS, ExpressionParser } from "./expression-parser.ts";
import {
  type Application,
  createNode,
  type Expression,
  type NodeOf,
  type Parameter,
  type Statement,
  type Target,
} from "./nodes.ts";
import { type Token, TOKEN_END } from "./tokenizer.ts";

const TAGS = ["if", "for", "set", "do", "macro", "call", "filter", "with", "break", "continue", "print", "block"];
const LOADING_TAGS = ["include", "import", "from", "extends"];
const SPECIAL_NAMES = ["varargs", "kwargs", "caller"];

/** Jinja's statements as dbt configures them: with `do`, `break` and `continue`, and its own kinds of macro. */
export class Parser extends ExpressionParser {
  /** The adapter that a materialization names. */
  adapter = "default";
  private readonly openTags: Token[] = [];
  private isInLoop = false;

  override parseAsRoot(): NodeOf<"NodeList"> {
    try {
      return super.parseAsRoot();
    } catch (error) {
      // nunjucks recurses for each `elif` and `not`.
      if (!(error instanceof RangeError)) throw error;
      throw this.source.errorAt(this.openTags.at(-1)?.colno ?? 0, "This chain is too long", "Use a dict or a loop.");
    }
  }

  protected override advanceAfterBlockEnd(tagName?: string): void {
    if (tagName === undefined) this.nextToken();
    this.skipOperator(":");
    this.expect(lexer.TOKEN_BLOCK_END, "'%}'");
  }

  protected override parseNodes(): Statement[] {
    const statements: Statement[] = [];
    for (let token = this.nextToken(); token.type !== TOKEN_END; token = this.nextToken()) {
      if (token.type === lexer.TOKEN_DATA) {
        statements.push(createNode("TemplateData", token.colno, { value: token.value }));
      } else if (token.type === lexer.TOKEN_VARIABLE_START) {
        statements.push(this.parsePrint(token.colno, () => this.parseValue()));
        this.expect(lexer.TOKEN_VARIABLE_END, "'}}'");
      } else {
        const tag = this.expect(lexer.TOKEN_SYMBOL, "a tag name");
        // nunjucks would also take `elseif`.
        if (tag.value !== "elseif" && this.breakOnBlocks?.includes(tag.value)) {
          this.pushToken(tag);
          return statements;
        }
        this.openTags.push(tag);
        statements.push(this.nested(() => this.parseTag(tag)));
        this.openTags.pop();
      }
    }
    const open = this.openTags.at(-1);
    if (!open) return statements;
    throw this.source.errorAt(open.colno, `This '${open.value}' is never closed`, `Add {% end${open.value} %}.`);
  }

  private parsePrint(offset: number, parseTarget: () => Expression): Statement {
    const { variableParts } = this;
    const target = parseTarget();
    return createNode("Print", offset, { target, isConstant: variableParts === this.variableParts });
  }

  private parseTag(tag: Token): Statement {
    switch (tag.value) {
      case "if":
        this.pushToken(tag);
        return this.parseIf();
      case "for":
        return this.parseLoop(tag);
      case "set":
        return this.parseAssignment(tag);
      case "do":
        return this.endTag(createNode("Do", tag.colno, { target: this.parseValue() }));
      case "print":
        return this.endTag(this.parsePrint(tag.colno, () => this.parseExpression()));
      case "break":
      case "continue":
        if (this.isInLoop) return this.endTag(createNode("LoopControl", tag.colno, { value: tag.value }));
        throw this.source.errorAt(tag.colno, `'${tag.value}' is outside a loop`, "Use it inside {% for %}.");
      case "filter":
        return this.parseCapture(tag, null, [this.parseFilterCall()]);
      case "with":
        return this.parseWith(tag);
      case "block":
        return this.parseNamedBlock(tag);
      case "call":
        return this.parseCallBlock(tag);
      case "macro":
      case "test":
        return this.parseMacroBody(tag, this.parseName(), this.parseParameters());
      case "materialization":
        return this.parseMacroBody(tag, this.parseName(), this.parseMaterializationOptions());
      case "docs":
        return this.parseMacroBody(tag, this.parseName(), []);
      default:
        throw this.unknownTag(tag);
    }
  }

  private unknownTag({ value: name, colno }: Token): Error {
    if (LOADING_TAGS.includes(name)) {
      const hint = "Put the shared text in a macro under macros/, which every template can call.";
      return this.source.errorAt(colno, `'${name}' is not supported: templates do not load other files`, hint);
    }
    if (name === "snapshot") {
      return this.source.errorAt(colno, "A snapshot block cannot stand here", "Move it to a file under snapshots/.");
    }
    const open = this.openTags.at(-2);
    const unclosed =
      open && `The '${open.value}' on line ${this.source.locate(open.colno).line} needs {% end${open.value} %} first.`;
    const isCloser = /^(end[a-z]+|else|elif)$/.test(name);
    const hint = isCloser
      ? (unclosed ?? "No block is open here. Remove the tag, or add the one that opens it.")
      : didYouMean(name, [...(this.breakOnBlocks ?? []).filter((closer) => closer !== "elseif"), ...TAGS]);
    const message = `${isCloser ? "Unexpected" : "Unknown"} tag '${name}'`;
    return this.source.errorAt(colno, message, hint ?? "To print a value, use {{ }}; to call something, {% do %}.");
  }

  private endTag<T>(parsed: T): T {
    this.advanceAfterBlockEnd("tag");
    return parsed;
  }

  /** From the end of the opening tag to the end of the closing one. */
  private parseBody(tag: Token): NodeOf<"NodeList"> {
    this.advanceAfterBlockEnd(tag.value);
    const body = this.parseUntilBlocks(`end${tag.value}`);
    this.nextToken();
    if (tag.value === "block") this.skip(lexer.TOKEN_SYMBOL);
    return this.endTag(body);
  }

  private within<T>(isInLoop: boolean, parse: () => T): T {
    const outer = this.isInLoop;
    this.isInLoop = isInLoop;
    const parsed = parse();
    this.isInLoop = outer;
    return parsed;
  }

  private parseName(): string {
    return this.expect(lexer.TOKEN_SYMBOL).value;
  }

  private parseTarget(): Target {
    return this.parseTuple((): Target => {
      if (this.skipOperator("(")) {
        const inner = this.nested(() => this.parseTarget());
        this.expectOperator(")");
        return inner;
      }
      const { colno, value } = this.peekToken();
      if (CONSTANTS.has(value)) throw this.unexpected("a name");
      const target = createNode("Symbol", colno, { value: this.parseName() });
      return this.skipOperator(".") ? createNode("Attribute", colno, { target, name: this.parseName() }) : target;
    }, "in");
  }

  private parseLoop(tag: Token): Statement {
    const name = this.parseTarget();
    if (!this.skipSymbol("in")) throw this.unexpected("'in'");
    const arr = this.parseTuple(() => this.parseOr(), "recursive");
    const cond = this.skipSymbol("if") ? this.parseExpression() : null;
    const isRecursive = this.endTag(this.skipSymbol("recursive"));
    const body = this.within(true, () => this.parseUntilBlocks("endfor", "else"));
    const else_ = this.nextToken().value === "else" ? this.parseBody(tag) : this.endTag(null);
    return createNode("For", tag.colno, { name, arr, cond, isRecursive, body, else_ });
  }

  private parseAssignment(tag: Token): Statement {
    const name = this.parseTarget();
    if (this.skipOperator("=")) return this.endTag(createNode("Set", tag.colno, { name, value: this.parseValue() }));
    if (!this.isAt("[")) return this.parseCapture(tag, name, []);
    throw this.source.errorAt(name.colno, "'set' cannot assign to an item", "Use {% do d.update({key: value}) %}.");
  }

  private parseCapture(tag: Token, name: Target | null, filters: Application[]): Statement {
    while (this.skipOperator("|")) filters.push(this.parseFilterCall());
    return createNode("Capture", tag.colno, { name, filters, body: this.parseBody(tag) });
  }

  private parseWith(tag: Token): Statement {
    const names: Target[] = [];
    const values: Expression[] = [];
    while (this.peekToken().type !== lexer.TOKEN_BLOCK_END) {
      if (names.length > 0) this.expectOperator(",");
      names.push(this.parseTarget());
      this.expectOperator("=");
      values.push(this.parseExpression());
    }
    return createNode("With", tag.colno, { names, values, body: this.parseBody(tag) });
  }

  /** With no template to extend, a block is only a scope. */
  private parseNamedBlock(tag: Token): Statement {
    this.parseName();
    this.skipSymbol("scoped");
    return createNode("With", tag.colno, { names: [], values: [], body: this.parseBody(tag) });
  }

  private parseCallBlock(tag: Token): Statement {
    const parameters = this.isAt("(") ? this.parseParameters() : [];
    const call = this.parseExpression();
    if (call.typename === "FunCall") {
      return createNode("CallBlock", tag.colno, { call, caller: this.parseMacroBody(tag, "caller", parameters) });
    }
    throw this.source.errorAt(call.colno, "'call' needs a macro call", "For example: {% call statement('main') %}.");
  }

  private parseParameters(): Parameter[] {
    const parameters: Parameter[] = [];
    this.expectOperator("(");
    this.parseItems(")", () => {
      const { colno } = this.peekToken();
      const name = this.parseName();
      if (this.skipOperator(":")) this.skipTypeAnnotation();
      const fallback = this.skipOperator("=") ? this.parseExpression() : undefined;
      if (parameters.some((earlier) => earlier.name === name)) {
        throw this.source.errorAt(colno, `The parameter '${name}' is listed twice`, "Rename or remove one.");
      }
      if (!fallback && parameters.at(-1)?.fallback) {
        throw this.source.errorAt(colno, `'${name}' has no default, but follows a parameter with one`, "Move it up.");
      }
      parameters.push({ name, fallback });
    });
    return parameters;
  }

  private skipTypeAnnotation(): void {
    this.parseName();
    if (this.skipOperator("[")) this.nested(() => this.parseItems("]", () => this.skipTypeAnnotation()));
  }

  private parseMaterializationOptions(): Parameter[] {
    const parameters: Parameter[] = [];
    while (this.skipOperator(",")) {
      if (this.skipSymbol("adapter")) {
        this.expectOperator("=");
        this.adapter = this.expect(lexer.TOKEN_STRING, "an adapter's name in quotes").value;
      } else if (this.skipSymbol("supported_languages")) {
        this.expectOperator("=");
        parameters.push({ name: "supported_languages", fallback: this.parseExpression() });
      } else if (!this.skipSymbol("default")) throw this.unexpected("'default', 'adapter' or 'supported_languages'");
    }
    return parameters;
  }

  private parseMacroBody(tag: Token, name: string, parameters: Parameter[]): NodeOf<"Macro"> {
    const firstRead = this.names.length;
    const body = this.within(false, () => this.parseBody(tag));
    const isMentioned = (special: string): boolean =>
      this.names.includes(special, firstRead) && !parameters.some((parameter) => parameter.name === special);
    return createNode("Macro", tag.colno, {
      name,
      parameters,
      mentions: new Set(SPECIAL_NAMES.filter(isMentioned)),
      body,
    });
  }
}
