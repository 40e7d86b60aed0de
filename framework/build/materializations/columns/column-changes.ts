import { columnNamed, type TableColumn } from "./table-columns.ts";

/** Applied in this order. As under dbt, a column whose type changes moves to the end. */
export interface ColumnChanges {
  readonly widened: readonly TableColumn[];
  readonly added: readonly TableColumn[];
  readonly dropped?: readonly TableColumn[];
  readonly retyped?: readonly TableColumn[];
}

/** The size that dbt assumes of text with no limit. */
const ASSUMED_SIZE = 256;

/** How many characters a text type holds; `undefined` for any other type. */
export function textLimit(type: string): number | undefined {
  const match = /^(?:text|bpchar|character(?: varying)?(?:\((\d+)\))?)$/.exec(type);
  return match === null ? undefined : Number(match[1] ?? Infinity);
}

function sizeOf(type: string): number | undefined {
  const limit = textLimit(type);
  return limit === Infinity ? ASSUMED_SIZE : limit;
}

/** The table's limited text columns that the new rows outgrow, with their new types. */
export function widenedColumns(table: readonly TableColumn[], incoming: readonly TableColumn[]): TableColumn[] {
  return incoming.flatMap(({ name, type }) => {
    const column = columnNamed(table, name);
    const needed = sizeOf(type) ?? 0;
    return column && needed > (textLimit(column.type) ?? Infinity)
      ? [{ ...column, type: `character varying(${needed})` }]
      : [];
  });
}

function holds(tableType: string, incomingType: string): boolean {
  if (tableType === incomingType) return true;
  const [room, needed] = [textLimit(tableType), textLimit(incomingType)];
  return room !== undefined && needed !== undefined && needed !== Infinity && needed <= room;
}

/** The table's columns, after widening, whose type is not that of the new rows. */
export function retypedColumns(
  table: readonly TableColumn[],
  incoming: readonly TableColumn[],
  widened: readonly TableColumn[],
): TableColumn[] {
  return incoming.flatMap(({ name, type }) => {
    const column = columnNamed(widened, name) ?? columnNamed(table, name);
    return column && !holds(column.type, type) ? [{ ...column, type }] : [];
  });
}

export function describeChanges({ widened, added, dropped = [], retyped = [] }: ColumnChanges): string[] {
  return [
    ...added.map(({ name, type }) => `new column ${name} (${type})`),
    ...dropped.map(({ name }) => `removed column ${name}`),
    ...[...widened, ...retyped].map(({ name, type }) => `column ${name} is now ${type}`),
  ];
}
