import { loadSqlParser, type RangeVar, type TreeNode, walkTree } from "../../database/query-tree.ts";

/** A name as a query spells it. Without a schema, the search path decides. */
export interface Name {
  readonly schema: string | null;
  readonly name: string;
}

export interface Call extends Name {
  readonly argumentCount: number;
}

/** What a query names. Dependency records leave out built-in functions, so this comes from the parse tree. */
export interface Reads {
  readonly relations: Name[];
  readonly calls: Call[];
  readonly operators: Set<string>;
  /** The `x` of each `row.x`, which Postgres also accepts for the call `x(row)`. */
  readonly attributes: Set<string>;
  /** Why two runs on the same data may differ. */
  doubt?: string;
  /** Why even a view made from it twice may differ. */
  definitionDoubt?: string;
}

/** Dates and times accept these words, and read the clock to do so. */
const CLOCK_WORD = /\b(?:now|today|tomorrow|yesterday)\b/i;
const CATALOG_TYPE = /^reg(?:class|proc|procedure|oper|operator|role|namespace|collation)$/;
const PLAIN_TYPE = /^(?:text|date|bool|int[248]|float[48]|timestamptz|uuid|jsonb?|bytea|regtype|geometry|geography)$/;
const READING_STATEMENTS = new Set(["SelectStmt", "ReturnStmt", "CreateFunctionStmt"]);

function words(list: unknown): string[] {
  return (list as { String?: { sval: string } }[]).flatMap((item) => item.String?.sval ?? []);
}

function nameOf(list: unknown): Name {
  const parts = words(list);
  return { schema: parts.at(-2) ?? null, name: parts.at(-1) ?? "" };
}

function lengthOf(list: unknown): number {
  return Array.isArray(list) ? list.length : 0;
}

function note(reads: Reads, field: string, node: TreeNode): void {
  switch (field) {
    case "RangeVar": {
      const { schemaname, relname } = node as unknown as RangeVar;
      reads.relations.push({ schema: schemaname ?? null, name: relname });
      return;
    }
    case "FuncCall": {
      const argumentCount = lengthOf(node.args) + (node.agg_within_group ? lengthOf(node.agg_order) : 0);
      reads.calls.push({ ...nameOf(node.funcname), argumentCount });
      return;
    }
    case "indirection":
      for (const name of words(node)) reads.calls.push({ schema: null, name, argumentCount: 1 });
      return;
    case "ColumnRef":
      if (lengthOf(node.fields) > 1) reads.attributes.add(nameOf(node.fields).name);
      return;
    case "A_Expr":
      reads.operators.add(nameOf(node.name).name);
      return;
    case "operName":
    case "useOp":
      reads.operators.add(nameOf(node).name);
      return;
    case "typeName": {
      const type = nameOf(node.names);
      if (CATALOG_TYPE.test(type.name)) reads.doubt ??= `it casts to ${type.name}`;
      // Every table is a type too.
      else if (type.schema !== "pg_catalog" && !PLAIN_TYPE.test(type.name)) reads.relations.push(type);
      return;
    }
    case "sval": {
      const word = CLOCK_WORD.exec((node.sval as string | undefined) ?? "")?.[0];
      if (word !== undefined) reads.doubt = reads.definitionDoubt = `'${word}' may read the clock`;
      return;
    }
    case "SQLValueFunction":
      if (/DATE|TIME/.test(node.op as string)) reads.doubt ??= "it reads the clock";
      return;
    case "RangeTableSample":
      if (node.repeatable === undefined) reads.doubt ??= "it takes a random sample";
      return;
    default:
      if (field.endsWith("Stmt") && !READING_STATEMENTS.has(field)) reads.doubt ??= "it does more than read";
  }
}

export function noReads(): Reads {
  return { relations: [], calls: [], operators: new Set(), attributes: new Set() };
}

export async function readsOf(sql: string): Promise<Reads> {
  const parse = await loadSqlParser();
  const reads = noReads();
  try {
    walkTree(parse(sql), (field, node) => note(reads, field, node));
  } catch {
    reads.doubt = reads.definitionDoubt = "its SQL could not be parsed";
  }
  return reads;
}
