// The parts of nunjucks that we build on. Its package has no types for these files.
declare module "nunjucks/src/lexer.js" {
  const lexer: Readonly<
    Record<
      `TOKEN_${
        | "DATA"
        | "STRING"
        | "INT"
        | "FLOAT"
        | "SYMBOL"
        | "OPERATOR"
        | `${"BLOCK" | "VARIABLE"}_${"START" | "END"}`}`,
      string
    >
  >;
  export default lexer;
}

declare module "nunjucks/src/nodes.js" {
  interface NodeClass {
    readonly prototype: object;
    extend(typename: string, members: { fields: readonly string[] }): NodeClass;
  }
  const nodes: Readonly<Record<string, NodeClass>> & { readonly Node: NodeClass };
  export default nodes;
}

declare module "nunjucks/src/parser.js" {
  type Token = import("./tokenizer.ts").Token;
  type Expression = import("./nodes.ts").Expression;
  type NodeOf<Type extends import("./nodes.ts").NodeType> = import("./nodes.ts").NodeOf<Type>;

  class Parser {
    constructor(tokens: { nextToken(): Token });
    protected breakOnBlocks: readonly string[] | null;
    protected nextToken(): Token;
    protected peekToken(): Token;
    protected pushToken(token: Token): void;
    protected skip(type: string): boolean;
    protected skipValue(type: string, value: string): boolean;
    protected skipSymbol(name: string): boolean;
    protected expect(type: string): Token;
    protected advanceAfterBlockEnd(tagName?: string): void;
    protected parseExpression(): Expression;
    protected parseInlineIf(): Expression;
    protected parseOr(): Expression;
    protected parseIn(): Expression;
    protected parsePow(): Expression;
    protected parseUnary(): Expression;
    protected parseFilterName(): NodeOf<"Symbol">;
    protected parseIf(): NodeOf<"If">;
    protected parseNodes(): import("./nodes.ts").Statement[];
    protected parseUntilBlocks(...tagNames: string[]): NodeOf<"NodeList">;
    parseAsRoot(): NodeOf<"NodeList">;
  }
  const parser: { readonly Parser: typeof Parser };
  export default parser;
}
