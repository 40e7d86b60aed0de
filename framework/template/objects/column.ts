import { quoteIdentifier } from "../../database/quote.ts";
import { fault } from "../values/fault.ts";
import { expectInt, native } from "../values/native.ts";
import { toList } from "../values/sequence.ts";
import { toRepr, toText } from "../values/text.ts";
import { type Call, HostObject, type Outcome, typeNameOf, type Value, wrongType } from "../values/value.ts";
import { isAbsent } from "./arguments.ts";
import { memberOf, type Members, method } from "./members.ts";

interface Sizes {
  readonly charSize?: number | undefined;
  readonly precision?: number | undefined;
  readonly scale?: number | undefined;
  /** The whole type, where it says more than dbt's fields can hold: `geometry(Point,4326)`. */
  readonly fullType?: string;
}

const STRING_TYPE = /^(text|character varying|character|varchar)$/i;
const FLOAT_TYPE = /^(real|float[48]?|double( precision)?)$/i;
const INTEGER_TYPE = /^((small|big)(int|serial)|integer|serial[248]?|int[248])$/i;
const NUMERIC_TYPE = /^(numeric|decimal)$/i;

/** What dbt assumes for text without a length. */
const UNBOUNDED_STRING_SIZE = 256;

/** As `information_schema` reports them. */
const BINARY_PRECISIONS = new Map<string, Sizes>([
  ["smallint", { precision: 16, scale: 0 }],
  ["integer", { precision: 32, scale: 0 }],
  ["bigint", { precision: 64, scale: 0 }],
  ["real", { precision: 24 }],
  ["double precision", { precision: 53 }],
]);

/** dbt's Column. */
export class Column extends HostObject {
  readonly typeName = "PostgresColumn";
  readonly name: string;
  readonly dtype: string;
  readonly sizes: Sizes;

  constructor(name: string, dtype: string, sizes: Sizes = {}) {
    super();
    this.name = name;
    this.dtype = dtype;
    this.sizes = sizes;
  }

  /** From `format_type`: dbt's spelling for ordinary types, and the real name where dbt has only `USER-DEFINED` or `ARRAY`. */
  static ofType(name: string, type: string): Column {
    const bare = type.replace(/\(.*\)/, "");
    if (bare === "bpchar") return new Column(name, "character");
    if (STRING_TYPE.test(bare) || bare === "numeric") return Column.described(name, type);
    if (/^(time|timestamp) with(out)? time zone$/.test(bare)) return new Column(name, bare);
    return new Column(name, bare, BINARY_PRECISIONS.get(bare) ?? { fullType: type });
  }

  /** From a type as people write it: `varchar(20)`, `numeric(12, 2)`. */
  static described(name: string, type: string): Column {
    const [, dtype, size, scale] = /^([^(]+)\(\s*(\d+)\s*(?:,\s*(-?\d+)\s*)?\)$/.exec(type) ?? [];
    if (dtype === undefined) return new Column(name, type);
    const sizes = scale === undefined ? { charSize: Number(size) } : { precision: Number(size), scale: Number(scale) };
    return new Column(name, dtype, sizes);
  }

  get isString(): boolean {
    return STRING_TYPE.test(this.dtype);
  }

  get dataType(): string {
    const { charSize, precision, scale, fullType } = this.sizes;
    if (NUMERIC_TYPE.test(this.dtype)) return numericType(this.dtype, precision, scale);
    const dtype = this.dtype.toLowerCase();
    const isUnbounded = dtype === "text" || (dtype === "character varying" && charSize === undefined);
    return this.isString && !isUnbounded ? stringType(this.stringSize()) : (fullType ?? this.dtype);
  }

  stringSize(): number {
    if (!this.isString) throw fault(`string_size() needs a text column, but '${this.name}' is ${this.dtype}`);
    return this.dtype === "text" ? UNBOUNDED_STRING_SIZE : (this.sizes.charSize ?? UNBOUNDED_STRING_SIZE);
  }

  canExpandTo(other: Column): boolean {
    return this.isString && other.isString && other.stringSize() > this.stringSize();
  }

  override getAttribute(name: string): Value | undefined {
    return COLUMN_CLASS.getAttribute(name) ?? memberOf(MEMBERS, this, name);
  }

  override equals(other: Value): boolean {
    return other instanceof Column && other.toRepr() === this.toRepr();
  }

  override toRepr(): string {
    const fields = ["column", "dtype", "char_size", "numeric_precision", "numeric_scale"];
    const shown = fields.map((field) => `${field}=${toRepr(this.getAttribute(field) ?? null)}`);
    return `${this.typeName}(${shown.join(", ")})`;
  }
}

export function expectColumn(value: Value): Column {
  if (value instanceof Column) return value;
  throw wrongType(value, `Expected a column, but got ${typeNameOf(value)}`, "Use adapter.get_columns_in_relation().");
}

export function expectColumns(value: Value | undefined): Column[] {
  return isAbsent(value) ? [] : toList(value).map(expectColumn);
}

function stringType(size: Value): string {
  return `character varying(${toText(size)})`;
}

function numericType(dtype: string, precision: Value | undefined, scale: Value | undefined): string {
  return isAbsent(precision) || isAbsent(scale) ? dtype : `${dtype}(${toText(precision)},${toText(scale)})`;
}

function translateType(dtype: Value): string {
  const name = toText(dtype);
  return name.toLowerCase() === "string" ? "TEXT" : name;
}

const MEMBERS: Members<Column> = {
  name: ({ name }) => name,
  column: ({ name }) => name,
  quoted: ({ name }) => quoteIdentifier(name),
  dtype: ({ dtype }) => dtype,
  data_type: ({ dataType }) => dataType,
  expanded_data_type: ({ dataType }) => dataType,
  char_size: ({ sizes }) => sizes.charSize ?? null,
  numeric_precision: ({ sizes }) => sizes.precision ?? null,
  numeric_scale: ({ sizes }) => sizes.scale ?? null,
  is_string: method("is_string", ({ isString }) => isString),
  is_float: method("is_float", ({ dtype }) => FLOAT_TYPE.test(dtype)),
  is_integer: method("is_integer", ({ dtype }) => INTEGER_TYPE.test(dtype)),
  is_numeric: method("is_numeric", ({ dtype }) => NUMERIC_TYPE.test(dtype)),
  is_number: method("is_number", ({ dtype }) => [FLOAT_TYPE, INTEGER_TYPE, NUMERIC_TYPE].some((it) => it.test(dtype))),
  string_size: method("string_size", (column) => column.stringSize()),
  can_expand_to: (column) =>
    native("can_expand_to", ["other_column"], ([other]) => column.canExpandTo(expectColumn(other))),
  literal: ({ dataType }) => native("literal", ["value"], ([value]) => `${toText(value)}::${dataType}`),
};

const CLASS_MEMBERS: Members<undefined> = {
  translate_type: () => native("translate_type", ["dtype"], ([dtype]) => translateType(dtype)),
  string_type: () => native("string_type", ["size"], ([size]) => stringType(size)),
  numeric_type: () =>
    native("numeric_type", ["dtype", "precision", "scale"], ([dtype, precision, scale]) =>
      numericType(toText(dtype), precision, scale),
    ),
  create: () =>
    native("create", ["name", "label_or_dtype"], ([name, dtype]) => new Column(toText(name), translateType(dtype))),
  from_description: () =>
    native("from_description", ["name", "raw_data_type"], ([name, type]) =>
      Column.described(toText(name), toText(type)),
    ),
};

const construct = native(
  "Column",
  ["column", "dtype", "char_size?", "numeric_precision?", "numeric_scale?"],
  ([name, dtype, ...sizes]) => {
    const [charSize, precision, scale] = sizes.map((size) => (isAbsent(size) ? undefined : expectInt(size, "A size")));
    return new Column(toText(name), toText(dtype), { charSize, precision, scale });
  },
);

class ColumnClass extends HostObject {
  readonly typeName = "type";

  override getAttribute(name: string): Value | undefined {
    return memberOf(CLASS_MEMBERS, undefined, name);
  }

  override call(call: Call): Outcome {
    return construct.call(call);
  }
}

/** `api.Column`. */
export const COLUMN_CLASS = new ColumnClass();
