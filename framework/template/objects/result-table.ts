import { contextOf } from "../context/context.ts";
import { Dict, PySet } from "../values/collections.ts";
import { sortBy } from "../values/compare.ts";
import { Decimal } from "../values/decimal.ts";
import { fault } from "../values/fault.ts";
import { expectInt, Module, native, NativeFunction } from "../values/native.ts";
import { toText } from "../values/text.ts";
import { type Call, Float, HostObject, isTruthy, Tuple, type Value } from "../values/value.ts";
import { entriesOf, isAbsent, isSet, textList } from "./arguments.ts";
import { memberOf, type Members, method } from "./members.ts";
import { NamedSequence } from "./named-sequence.ts";
import { tableText } from "./table-text.ts";

export interface ResultColumn {
  readonly name: string;
  /** agate's name for the type. */
  readonly type: "Integer" | "Number" | "Boolean" | "Date" | "DateTime" | "Text";
}

type Row = readonly Value[];

/** What `run_query` gives: the reading side of an agate table. */
export class ResultTable extends HostObject {
  readonly typeName = "Table";
  readonly columns: readonly ResultColumn[];
  readonly names: readonly string[];
  readonly cells: readonly Row[];
  private rowObjects: NamedSequence[] | undefined;
  private columnObjects: NamedSequence | undefined;

  constructor(columns: readonly ResultColumn[] = [], cells: readonly Row[] = []) {
    super();
    this.columns = columns;
    this.names = columns.map(({ name }) => name);
    this.cells = cells;
  }

  override toSequence(): readonly Value[] {
    return (this.rowObjects ??= this.cells.map((row) => new NamedSequence("Row", row, this.names)));
  }

  override getAttribute(name: string): Value | undefined {
    return memberOf(MEMBERS, this, name);
  }

  override toText(): string {
    return tableText(
      ["column", "data_type"],
      this.columns.map(({ name, type }) => [name, type]),
    );
  }

  byColumn(): NamedSequence {
    return (this.columnObjects ??= new NamedSequence(
      "MappedSequence",
      this.columns.map((column, index) => columnObject(this, column, index)),
      this.names,
    ));
  }

  indexOf(name: string): number {
    const index = this.names.indexOf(name);
    if (index === -1) throw fault(`The result has no column '${name}'`, `It has ${this.names.join(", ")}.`);
    return index;
  }

  /** A row's value in the named column, or the tuple of its values in several. */
  keyReader(key: Value): (row: Row) => Value {
    const indexes = textList(key).map((name) => this.indexOf(name));
    return (row) => {
      const values = indexes.map((index) => row[index] ?? null);
      return typeof key === "string" ? (values[0] ?? null) : new Tuple(values);
    };
  }

  withRows(cells: readonly Row[]): ResultTable {
    return new ResultTable(this.columns, cells);
  }

  select(names: readonly string[]): ResultTable {
    const indexes = names.map((name) => this.indexOf(name));
    return new ResultTable(
      indexes.flatMap((index) => this.columns[index] ?? []),
      this.cells.map((row) => indexes.map((index) => row[index] ?? null)),
    );
  }

  groups(key: Value): [Value, ResultTable][] {
    const keyOf = this.keyReader(key);
    const positions = new Dict();
    const groups: [Value, Row[]][] = [];
    for (const row of this.cells) {
      const value = keyOf(row);
      if (!positions.has(value)) positions.set(value, groups.push([value, []]) - 1);
      groups[Number(positions.get(value))]?.[1].push(row);
    }
    return groups.map(([value, rows]) => [value, this.withRows(rows)]);
  }
}

function typeObject({ type }: ResultColumn): Value {
  const asText = (value: Value): Value => {
    if (value === null) return null;
    return type === "DateTime" ? toText(value).replace(" ", "T") : toText(value);
  };
  const asJson = (value: Value): Value => {
    if (value instanceof Decimal) return new Float(Number(toText(value)));
    return type === "Date" || type === "DateTime" ? asText(value) : value;
  };
  return new Module(type, {
    csvify: native("csvify", ["d"], ([value]) => asText(value)),
    jsonify: native("jsonify", ["d"], ([value]) => asJson(value)),
  });
}

/** Nulls sort last, as in agate. */
function nullsLast(value: Value): Value {
  if (value instanceof Tuple) return new Tuple(value.items.map(nullsLast));
  return new Tuple(value === null ? [1] : [0, value]);
}

function columnObject(table: ResultTable, column: ResultColumn, index: number): NamedSequence {
  const values = table.cells.map((row) => row[index] ?? null);
  const present = (): Value[] => values.filter((value) => value !== null);
  return new NamedSequence("Column", values, undefined, {
    name: () => column.name,
    index: () => index,
    data_type: () => typeObject(column),
    values_distinct: method("values_distinct", () => new Tuple(new PySet(values).iterate())),
    values_without_nulls: method("values_without_nulls", () => new Tuple(present())),
    values_sorted: method("values_sorted", () => sortBy(values, nullsLast)),
    values_without_nulls_sorted: method("values_without_nulls_sorted", () => sortBy(present(), nullsLast)),
  });
}

function print(call: Call, message: string): null {
  contextOf(call).invocation.emit({ kind: "print", message });
  return null;
}

function printTable(table: ResultTable, call: Call): null {
  const option = (name: string, position: number, fallback: number): number => {
    const value = call.kwargs.has(name) ? call.kwargs.get(name) : call.args[position];
    if (value === undefined) return fallback;
    return value === null ? Infinity : expectInt(value, name);
  };
  const limits = {
    rows: option("max_rows", 0, 20),
    columns: option("max_columns", 1, 6),
    width: option("max_column_width", 3, 20),
  };
  return print(call, tableText(table.names, table.cells, limits));
}

function csvLine(row: Row): string {
  const fields = row.map((value) => (value === null ? "" : toText(value)));
  return fields.map((field) => (/[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(",");
}

const MEMBERS: Members<ResultTable> = {
  rows: (table) => new NamedSequence("MappedSequence", table.toSequence()),
  columns: (table) => table.byColumn(),
  column_names: ({ names }) => new Tuple(names),
  column_types: ({ columns }) => new Tuple(columns.map(typeObject)),
  row_names: () => null,
  select: (table) => native("select", ["key"], ([key]) => table.select(textList(key))),
  exclude: (table) =>
    native("exclude", ["key"], ([key]) => table.select(table.names.filter((name) => !textList(key).includes(name)))),
  limit: (table) =>
    native("limit", ["start_or_stop", "stop?"], ([first, stop]) => {
      const bounds = isAbsent(stop) ? [0, first] : [first, stop];
      return table.withRows(table.cells.slice(...bounds.map((bound) => expectInt(bound, "A limit"))));
    }),
  order_by: (table) =>
    native("order_by", ["key", "reverse?"], ([key, reverse]) => {
      const keyOf = table.keyReader(key);
      return table.withRows(sortBy(table.cells, (row) => nullsLast(keyOf(row)), isSet(reverse)));
    }),
  distinct: (table) =>
    native("distinct", ["key?"], ([key]) =>
      table.withRows(table.groups(key ?? [...table.names]).flatMap(([, group]) => group.cells.slice(0, 1))),
    ),
  group_by: (table) =>
    native("group_by", ["key"], ([key]) => {
      const groups = table.groups(key);
      const tables = groups.map(([, group]) => group);
      const byKey = new Dict(groups);
      return new NamedSequence(
        "TableSet",
        tables,
        groups.map(([value]) => toText(value)),
        {
          keys: method("keys", () => new Tuple([...byKey.keys()])),
          items: method("items", () => new Tuple(groups.map((pair) => new Tuple(pair)))),
        },
      );
    }),
  where: (table) =>
    native("where", ["test"], function* ([test], call) {
      const kept: Row[] = [];
      for (const [index, row] of table.toSequence().entries()) {
        if (isTruthy(yield* call.invoke(test, [row]))) kept.push(table.cells[index] ?? []);
      }
      return table.withRows(kept);
    }),
  rename: (table) =>
    native("rename", ["column_names"], ([names]) => {
      const renames = new Map(names instanceof Dict ? entriesOf(names) : []);
      const listed = names instanceof Dict ? [] : textList(names);
      const columns = table.columns.map(({ name, type }, index) => ({
        name: listed[index] ?? toText(renames.get(name) ?? name),
        type,
      }));
      return new ResultTable(columns, table.cells);
    }),
  print_table: (table) => new NativeFunction("print_table", (call) => printTable(table, call)),
  print_structure: (table) => new NativeFunction("print_structure", (call) => print(call, table.toText())),
  print_csv: (table) =>
    new NativeFunction("print_csv", (call) => print(call, [table.names, ...table.cells].map(csvLine).join("\n"))),
};
