import { MAX_IDENTIFIER_BYTES, quoteIdentifier } from "../../database/quote.ts";
import type { NodeRelation } from "../../manifest/nodes.ts";
import { fault } from "../values/fault.ts";
import { native, NativeFunction, ownEntry } from "../values/native.ts";
import { fromPlain } from "../values/plain.ts";
import { toDict } from "../values/sequence.ts";
import { toText } from "../values/text.ts";
import { HostObject, isTruthy, typeNameOf, type Value, wrongType } from "../values/value.ts";
import { entriesOf, isAbsent, optionalText } from "./arguments.ts";
import { memberOf, type Members, method } from "./members.ts";

const PARTS = ["database", "schema", "identifier"] as const;
const OPTIONAL_PARTS = ["database?", "schema?", "identifier?"] as const;

type Part = (typeof PARTS)[number];
type Policy = NodeRelation["quoting"];

export const EVERY_PART: Policy = { database: true, schema: true, identifier: true };

export const CTE_PREFIX = "__dbt__cte__";

export const RELATION_TYPES = {
  Table: "table",
  View: "view",
  CTE: "cte",
  MaterializedView: "materialized_view",
  External: "external",
} as const;

export interface RelationFields {
  readonly database: string | null;
  readonly schema: string | null;
  readonly identifier: string | null;
  readonly quoting: Policy;
  readonly include?: Policy;
  readonly type?: string | null;
  /** The identifier that it prints and is looked up as, while its next version is unpublished. */
  readonly draft?: string | undefined;
  /** Under `--empty`, it prints as a subquery without rows. */
  readonly isEmptied?: boolean;
  /** In a microbatch, it prints as a subquery with this condition. */
  readonly filter?: string | undefined;
  /** The view after `information_schema`. */
  readonly view?: string | null;
}

/** dbt's Relation: what `ref`, `source` and `this` give. */
export class Relation extends HostObject {
  readonly typeName = "PostgresRelation";
  readonly fields: RelationFields;

  constructor(fields: RelationFields) {
    super();
    this.fields = fields;
  }

  with(changes: Partial<RelationFields>): Relation {
    const fields = { ...this.fields, ...changes };
    const isSameTable = fields.identifier === this.fields.identifier && fields.schema === this.fields.schema;
    return new Relation(isSameTable ? fields : { ...fields, draft: undefined });
  }

  /** Applies the keywords of `incorporate` or `Relation.create`. */
  incorporate(keywords: Iterable<readonly [string, Value]>): Relation {
    const changes: { -readonly [Key in keyof RelationFields]?: RelationFields[Key] } = {};
    for (const [keyword, value] of keywords) {
      if (keyword === "type") changes.type = optionalText(value);
      if (keyword === "quote_policy") changes.quoting = amend(this.fields.quoting, entriesOf(value));
      if (keyword === "include_policy") changes.include = amend(this.included, entriesOf(value));
      if (keyword !== "path") continue;
      for (const [part, name] of entriesOf(value)) if (isPart(part)) changes[part] = optionalText(name);
    }
    return this.with(changes);
  }

  get included(): Policy {
    return this.fields.include ?? EVERY_PART;
  }

  /** The name alone, without any subquery around it. */
  render(): string {
    const { fields, included } = this;
    let text = "";
    for (const part of PARTS) {
      const name = part === "identifier" ? (fields.draft ?? fields.identifier) : fields[part];
      if (name === null || !included[part]) continue;
      const isQuoted = fields.quoting[part] || (part === "identifier" && fields.draft !== undefined);
      text += (text === "" ? "" : ".") + (isQuoted ? quoteIdentifier(name) : name);
    }
    return fields.view ? `${text}.${fields.view}` : text;
  }

  override toText(): string {
    const { isEmptied, filter, identifier } = this.fields;
    let text = this.render();
    if (isEmptied) text = `(select * from ${text} where false limit 0) ${plainName(`_dbt_limit_subq_${identifier}`)}`;
    if (filter) text = `(select * from ${text} where ${filter}) ${plainName(`_dbt_et_filter_subq_${identifier}`)}`;
    return text;
  }

  override toRepr(): string {
    return `<${this.typeName} ${this.render()}>`;
  }

  override getAttribute(name: string): Value | undefined {
    return ownEntry(RELATION_TYPES, name) ?? memberOf(MEMBERS, this, name);
  }

  /** Packages recognise a relation by `is mapping` and its `metadata`. */
  override toMapping(): Iterable<readonly [Value, Value]> {
    return ["path", "type", "quote_character", "include_policy", "quote_policy"].map((key) => [
      key,
      this.getAttribute(key) ?? null,
    ]);
  }

  override iterate(): Iterable<Value> {
    return toDict(this).keys();
  }

  override equals(other: Value): boolean {
    return other instanceof Relation && other.hashKey() === this.hashKey();
  }

  override hashKey(): string {
    return `<${this.fields.type ?? ""} ${this.render()}>`;
  }

  toJSON(): string {
    return this.toText();
  }
}

/** A name that needs no quotes. */
export function plainName(name: string): string {
  return name.replace(/[^\p{L}\p{N}_$]/gu, "_");
}

export function expectRelation(value: Value): Relation {
  if (value instanceof Relation) return value;
  throw wrongType(
    value,
    `Expected a relation, but got ${typeNameOf(value)}`,
    "Pass ref(), source(), this or api.Relation.create(), without quotes or braces around it.",
  );
}

function isPart(name: string): name is Part {
  return PARTS.some((part) => part === name);
}

function amend(policy: Policy, changes: Iterable<readonly [string, Value | undefined]>): Policy {
  const amended = { ...policy };
  for (const [part, value] of changes) if (isPart(part) && !isAbsent(value)) amended[part] = isTruthy(value);
  return amended;
}

function byPart(values: readonly (Value | undefined)[]): [Part, Value | undefined][] {
  return PARTS.map((part, index) => [part, values[index]]);
}

function informationSchema(relation: Relation, view: Value | undefined): Relation {
  const { database, quoting } = relation.fields;
  return new Relation({
    database,
    schema: null,
    identifier: "INFORMATION_SCHEMA",
    quoting: { ...quoting, identifier: false },
    type: "view",
    view: typeof view === "string" ? view : null,
  });
}

const isTableOrView = ({ fields }: Relation): boolean => fields.type === "table" || fields.type === "view";

const MEMBERS: Members<Relation> = {
  database: ({ fields }) => fields.database,
  schema: ({ fields }) => fields.schema,
  identifier: ({ fields }) => fields.identifier,
  name: ({ fields }) => fields.identifier,
  table: ({ fields }) => fields.identifier,
  type: ({ fields }) => fields.type ?? null,
  path: ({ fields: { database, schema, identifier } }) => fromPlain({ database, schema, identifier }),
  metadata: ({ typeName }) => fromPlain({ type: typeName }),
  quote_character: () => '"',
  quote_policy: ({ fields }) => fromPlain(fields.quoting),
  include_policy: ({ included }) => fromPlain(included),
  limit: ({ fields }) => (fields.isEmptied ? 0 : null),
  is_table: ({ fields }) => fields.type === "table",
  is_view: ({ fields }) => fields.type === "view",
  is_cte: ({ fields }) => fields.type === "cte",
  is_materialized_view: ({ fields }) => fields.type === "materialized_view",
  is_pointer: () => false,
  is_function: () => false,
  can_be_renamed: (relation) => isTableOrView(relation) || relation.fields.type === "materialized_view",
  can_be_replaced: isTableOrView,
  render: method("render", (relation) => relation.render()),
  relation_max_name_length: method("relation_max_name_length", () => MAX_IDENTIFIER_BYTES),
  without_identifier: method("without_identifier", (relation) => relation.with({ identifier: null })),
  information_schema_only: method("information_schema_only", (relation) => informationSchema(relation, null)),
  information_schema: (relation) =>
    native("information_schema", ["view_name?"], ([view]) => informationSchema(relation, view)),
  quoted: () => native("quoted", ["identifier"], ([name]) => quoteIdentifier(toText(name))),
  quote: (relation) =>
    native("quote", OPTIONAL_PARTS, (parts) =>
      relation.with({ quoting: amend(relation.fields.quoting, byPart(parts)) }),
    ),
  include: (relation) =>
    native("include", OPTIONAL_PARTS, (parts) => relation.with({ include: amend(relation.included, byPart(parts)) })),
  incorporate: (relation) => new NativeFunction("incorporate", ({ kwargs }) => relation.incorporate(kwargs)),
  replace: (relation) => relation.getAttribute("incorporate"),
  replace_path: (relation) =>
    new NativeFunction("replace_path", ({ kwargs }) => relation.incorporate([["path", fromPlain(kwargs)]])),
  get: (relation) =>
    native("get", ["key", "default?"], ([key, fallback = null]) => relation.getAttribute(toText(key)) ?? fallback),
  matches: ({ fields }) =>
    native("matches", OPTIONAL_PARTS, (parts) => {
      const wanted = byPart(parts).filter(([, name]) => !isAbsent(name));
      if (wanted.length === 0) throw fault("matches() needs a database, a schema or an identifier");
      return wanted.every(([part, name]) => fields[part] === name);
    }),
};
