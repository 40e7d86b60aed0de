import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import type { ExtractTable } from "../settings.ts";
import type { SchemaSnapshot, SnapshotColumn } from "../snapshot.ts";
import type { Column, Description, ReadRequest } from "../source.ts";
import { reconcileType } from "./column-type.ts";
import { matchesAny, matchesGlob } from "./globs.ts";
import type { Ledger } from "./ledger.ts";
import { freeName, isRowNumber, plainName } from "./raw-name.ts";

type Rules = Pick<ExtractTable, "key" | "exclude" | "volatile" | "locate" | "name">;

export const CHECK_HEADER = "Check the name, and that the file's first row is its header.";

function wishedName(column: Column): string {
  return column.preferredName ?? plainName(column.name);
}

/** Decides, for one read, what each published column is called and whether it is stored. */
export class Layout {
  /** What to hand the source. Its `columns` are those that were described and are wanted. */
  readonly request: ReadRequest;
  /** A new array after each change. */
  loaded: readonly SnapshotColumn[] = [];
  readonly #description: Description;
  readonly #rules: Rules;
  readonly #ledger: Ledger | undefined;
  readonly #unclaimed: Set<Ledger[number]>;
  readonly #taken: Set<string>;
  readonly #columns: SnapshotColumn[];

  /** Without a ledger this is the table's first load. */
  constructor(description: Description, rules: Rules, ledger: Ledger | undefined) {
    this.#description = description;
    this.#rules = rules;
    this.#ledger = ledger;
    this.#unclaimed = new Set(ledger);
    this.#taken = new Set(ledger?.map((known) => known.rawName));
    // Names go first to the columns that had them, then to shapes, then to those already spelled that way.
    const knownNames = new Set(ledger?.map((known) => known.name));
    const rank = (column: Column): number =>
      [knownNames.has(column.name), column.type === "geometry", column.name === wishedName(column), true].indexOf(true);
    const ranked = [...description.columns.entries()].sort(([, a], [, b]) => rank(a) - rank(b));
    this.#columns = [];
    for (const [index, column] of ranked) this.#columns[index] = this.#place(column);
    this.#refresh();
    this.request = {
      columns: description.columns.filter((_column, index) => this.#columns[index]?.status === "loaded"),
      addColumn: (column) => this.#add(column),
      retypeColumn: (name, change) => this.#retype(name, change),
    };
  }

  get snapshot(): SchemaSnapshot {
    const { title, description, publisherKey } = this.#description;
    return { title, description, publisherKey, columns: this.#columns };
  }

  /** The columns that could not have the name that the rule gives them. */
  get renamed(): SnapshotColumn[] {
    return this.loaded.filter((column) => column.rawName !== wishedName(column));
  }

  get key(): SnapshotColumn[] {
    return findKey(this.#rules, this.#columns);
  }

  get hasUnmatchedExclusion(): boolean {
    return this.#rules.exclude.some((glob) => !this.#columns.some((column) => matchesGlob(glob, column)));
  }

  /** Nothing shows that a file's first row is its header, so its cells may be values that are to be excluded. */
  get mayNameValues(): boolean {
    const isFamiliar = ({ name, status }: SnapshotColumn): boolean =>
      status === "excluded" || this.#ledger?.some((known) => known.name === name) === true;
    return this.#description.namedByFirstRow === true && this.hasUnmatchedExclusion && !this.#columns.some(isFamiliar);
  }

  /** Throws unless `key` and `exclude` fit the columns. Call it once they are all known. */
  check(): void {
    const { locate, name } = this.#rules;
    for (const setting of ["exclude", "volatile"] as const) {
      for (const [index, glob] of this.#rules[setting].entries()) {
        if (this.#columns.some((column) => matchesGlob(glob, column))) continue;
        throw new TsdbtError(
          "data",
          `'${glob}' in \`${setting}\` matches no column of ${name}, so nothing was loaded.`,
          {
            location: locate([setting, index]),
            details:
              setting === "exclude"
                ? ["If it is misspelled, or the publisher renamed the column, its values would be stored."]
                : [],
            hint: columnHint(glob, this.#columns, this.mayNameValues ? CHECK_HEADER : undefined),
          },
        );
      }
    }
    findKey(this.#rules, this.#columns);
    if (this.loaded.length === 0 && this.#columns.length > 0) {
      throw new TsdbtError("data", `Every column of ${name} is excluded.`, { location: locate(["exclude"]) });
    }
  }

  #place(column: Column): SnapshotColumn {
    const unclaimed = [...this.#unclaimed];
    const known =
      unclaimed.find(({ name }) => name === column.name) ??
      unclaimed.find(({ name }) => plainName(name) === plainName(column.name));
    if (known) this.#unclaimed.delete(known);
    const rawName = known?.rawName ?? freeName(wishedName(column), this.#taken);
    this.#taken.add(rawName);
    const { exclude } = this.#rules;
    const isNew = this.#ledger !== undefined && (known === undefined || known.status === "held");
    const admitted = isNew && exclude.length > 0 ? "held" : "loaded";
    const status = matchesAny(exclude, { ...column, rawName }) ? "excluded" : admitted;
    return {
      ...((known && reconcileType(column, known)) ?? column),
      rawName,
      status,
      volatile:
        column.volatile ||
        isRowNumber(column.name) ||
        matchesAny(this.#rules.volatile, { ...column, rawName }) ||
        undefined,
      // A list of a column's values is as private as they are.
      codedValues: status === "loaded" ? column.codedValues : undefined,
    };
  }

  #add(column: Column): boolean {
    const placed = this.#place(column);
    this.#columns.push(placed);
    this.#refresh();
    return placed.status === "loaded";
  }

  #retype(name: string, change: Pick<Column, "type" | "geometryType">): void {
    const index = this.#columns.findIndex((column) => column.name === name);
    const column = this.#columns[index];
    if (column === undefined) throw new Error(`The source retyped a column that it never described: ${name}`);
    const changed = { ...column, ...change, empty: undefined };
    const known = this.#ledger?.find(({ rawName }) => rawName === column.rawName);
    this.#columns[index] = (known && reconcileType(changed, known)) ?? changed;
    this.#refresh();
  }

  #refresh(): void {
    this.loaded = this.#columns.filter((column) => column.status === "loaded");
  }
}

/** `key` takes raw names, or the publisher's. */
export function findKey({ key, locate, name }: Rules, columns: readonly SnapshotColumn[]): SnapshotColumn[] {
  return key.map((written, index) => {
    const column =
      columns.find(({ rawName }) => rawName === written) ??
      columns.find((each) => each.name === written) ??
      columns.find(({ rawName }) => rawName === plainName(written));
    if (column?.status === "loaded") return column;
    const location = locate(["key", index]);
    if (column === undefined) {
      const hint = columnHint(written, columns);
      throw new TsdbtError("data", `The key '${written}' is not a column of ${name}.`, { location, hint });
    }
    throw new TsdbtError("data", `The key '${written}' of ${name} is ${column.status}, so it cannot be stored.`, {
      location,
      hint: column.status === "held" ? `It is new. Run: tsdbt accept ${name}` : "Choose another key.",
    });
  });
}

function columnHint(written: string, columns: readonly SnapshotColumn[], otherwise?: string): string {
  const names = columns.map((column) => column.rawName);
  return didYouMean(written, names) ?? otherwise ?? `Its columns are ${names.join(", ")}.`;
}
