import { readColumns } from "../database/catalog.ts";
import { lockInTries } from "../database/publish/lock-tries.ts";
import { draftOf } from "../database/publish/names.ts";
import { survey } from "../database/publish/survey.ts";
import { quoteIdentifier, quoteRelation, type RelationName } from "../database/quote.ts";
import { withTransaction } from "../database/transaction.ts";
import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import { sqlType } from "./columns/column-type.ts";
import { OUR_COLUMNS, plainName } from "./columns/raw-name.ts";
import { discoverLayout } from "./inspect.ts";
import { planRehash } from "./landing/history.ts";
import { findKeyFaults } from "./landing/keys.ts";
import { counted, lockWaitOf, type Landing } from "./landing/landing.ts";
import { indexDraft, swapIn } from "./landing/publish-table.ts";
import { hashedColumns, recordHash } from "./landing/record-hash.ts";
import { reshape } from "./landing/reshape.ts";
import { warnOfExcluded } from "./landing/stored-columns.ts";
import { applyRules, describeRule, readRules, type TableRule } from "./landing/table-rules.ts";
import type { TableResult } from "./run-tables.ts";
import type { SnapshotColumn } from "./snapshot.ts";
import { countRows, nameOf, saveRawState } from "./store/raw-table.ts";

export interface AdoptOptions {
  /** The table's own names for our columns. */
  readonly validFrom?: string;
  readonly validTo?: string;
  readonly loadedAt?: string;
  /** Entries like `old=new`, for columns whose names are not the publisher's. */
  readonly map?: readonly string[];
}

/** Takes over a table that something else loaded, with its history. */
export async function takeOver(landing: Landing, options: AdoptOptions): Promise<TableResult> {
  const { invocation, connection, state, table, raw, entry, report } = landing;
  entry.scope = "adopt";
  const name = nameOf(table.relation);
  if (raw.isOurs) throw new TsdbtError("usage", `${name} is already a raw table of tsdbt.`);
  if (raw.relkind !== "r") {
    throw new TsdbtError("usage", `${name} ${raw.relkind === undefined ? "does not exist" : "is not a plain table"}.`, {
      location: table.node.location,
      hint: "The source's `schema` and the table's `identifier` must name the table to take over.",
    });
  }
  const layout = await discoverLayout(invocation, table, report);
  const { loaded, key, snapshot } = layout;
  const renames = planRenames(landing, snapshot.columns, options);
  const target = quoteRelation(table.relation);
  entry.snapshot = snapshot;

  const rows = await withTransaction(connection, async () => {
    // Readers go on until the swap. Writers wait, or their rows would be lost.
    await connection.execute(`lock table ${target} in share row exclusive mode; savepoint tsdbt_names`);
    // Renamed for a moment, so that Postgres spells its indexes and rules with the new names.
    await renameColumns(landing, renames);
    const columns = await readColumns(connection, table.relation);
    const { indexes } = await survey(connection, target);
    const rules = await readRules(landing, draftOf(table.relation));
    await connection.execute("rollback to savepoint tsdbt_names");
    const has = (column: string): boolean => columns.some((each) => each.name === column);
    const draft = await reshape(landing, {
      stored: columns.filter((column) => !OUR_COLUMNS.includes(column.name)),
      loaded,
      from: `${target} as adopted (${columns.map((column) => quoteIdentifier(column.name)).join(", ")})`,
      ours: ourColumns(landing, has),
      onUnconvertible(stored, column) {
        throw new TsdbtError(
          "data",
          `Column ${stored.name} of ${name} does not convert from ${stored.type} to the publisher's ${sqlType(column)}.`,
          {
            hint: `Convert it first, or set it aside with --map ${stored.name}=${stored.name}_old.`,
          },
        );
      },
    });
    if (table.mode === "history") {
      await connection.execute(planRehash(quoteRelation(draft), recordHash(hashedColumns(loaded, key)), "all"));
      for (const fault of await findKeyFaults(landing, `${quoteRelation(draft)} where _valid_to is null`, key))
        report.warn(fault);
    }
    const missing = loaded.filter((column) => !column.volatile && !has(column.rawName)).map(({ rawName }) => rawName);
    if (missing.length > 0)
      report.warn(`The table lacked ${missing.join(", ")}. Rows with values there will count as changed.`);
    const count = await countRows(connection, quoteRelation(draft));
    await keepRules(landing, draft, rules, loaded);
    // Its unique indexes enforced another tool's idea of history.
    await indexDraft(
      landing,
      draft,
      indexes.map((index) => ({ ...index, unique: false })),
    );
    // Renamed in place, so that the views on it follow their columns.
    await renameColumns(landing, renames);
    await swapIn(landing, draft);
    await advanceSequences(landing);
    await saveRawState(connection, state, table, {
      mode: table.mode,
      partial: false,
      ledger: snapshot.columns,
      snapshot,
      copies: [],
    });
    await entry.finish("success", { change: { added: count, removed: 0 } });
    warnOfExcluded({ ...landing, raw: { ...raw, columns } });
    return count;
  });
  return { message: `took over ${counted(rows, "row")} in ${name}` };
}

async function renameColumns(landing: Landing, renames: ReadonlyMap<string, string>): Promise<void> {
  if (renames.size === 0) return;
  const { connection, table } = landing;
  const target = quoteRelation(table.relation);
  await lockInTries(connection, [await survey(connection, target)], lockWaitOf(landing));
  for (const [from, to] of renames)
    await connection.execute(`alter table ${target} rename ${quoteIdentifier(from)} to ${quoteIdentifier(to)}`);
}

/** A table that was filled with its numbers given has a sequence that would hand them out again. */
async function advanceSequences({ connection, table }: Landing): Promise<void> {
  const { rows } = await connection.query<{ statement: string }>(
    `select format('select setval(%1$L, max(%2$I)) from %3$s having max(%2$I) > coalesce(pg_sequence_last_value(%1$L), 0)',
       sequence, attname, $1::text) as statement
     from pg_attribute, pg_get_serial_sequence($1, attname) as sequence
     where attrelid = to_regclass($1) and attnum > 0 and not attisdropped and sequence is not null`,
    [quoteRelation(table.relation)],
  );
  for (const { statement } of rows) await connection.execute(statement);
}

/** Keeps the constraints, defaults and triggers that our loads can live with, and names the others. */
async function keepRules(
  landing: Landing,
  draft: RelationName,
  rules: readonly TableRule[],
  loaded: readonly SnapshotColumn[],
): Promise<void> {
  const isReplaced = landing.table.mode === "replace";
  const isLoaded = (name: string): boolean => loaded.some(({ rawName }) => rawName === name);
  const fillsItself = (name: string): boolean =>
    !isReplaced &&
    !isLoaded(name) &&
    !OUR_COLUMNS.includes(name) &&
    rules.some((rule) => rule.name === name && ["default", "identity", "generated"].includes(rule.kind));
  const isFilled = (name: string): boolean =>
    isLoaded(name) || fillsItself(name) || (OUR_COLUMNS.includes(name) && name !== "_valid_to");
  const fits = ({ kind, name, columns }: TableRule): boolean => {
    if (kind === "default") return !OUR_COLUMNS.includes(name);
    if (kind === "generated") return !isLoaded(name);
    if (kind === "identity") return fillsItself(name);
    // A table that gathers rows holds each of the publisher's keys many times.
    if (kind === "unique")
      return isReplaced ? columns.every(isLoaded) : columns.some(fillsItself) && columns.every(isFilled);
    return kind !== "not null" || isFilled(name);
  };
  const dropped = rules.filter((rule) => !fits(rule));
  await applyRules(landing, draft, rules.filter(fits), (rule) => dropped.push(rule));
  if (dropped.length > 0)
    landing.report.warn(`Dropped, since loads could not meet them: ${dropped.map(describeRule).join(", ")}.`);
  const triggers = rules.filter((rule) => rule.kind === "trigger" && !dropped.includes(rule));
  if (triggers.length > 0)
    landing.report.note(`Kept ${triggers.map(describeRule).join(", ")}. Drop any that kept the old history.`);
}

/** From the table's names to ours. */
function planRenames(
  { table, raw }: Landing,
  published: readonly SnapshotColumn[],
  options: AdoptOptions,
): Map<string, string> {
  const names = raw.columns.map(({ name }) => name);
  const renames = new Map<string, string>();
  const asked = [
    [options.validFrom, "_valid_from"],
    [options.validTo, "_valid_to"],
    [options.loadedAt, "_loaded_at"],
    ...(options.map ?? []).map((entry) => entry.split("=")),
  ];
  for (const [from, to, ...rest] of asked) {
    if (from === undefined) continue;
    if (!to || rest.length > 0) throw new TsdbtError("usage", `--map takes old=new, not '${from}'.`);
    if (!names.includes(from)) {
      const hint = didYouMean(from, names) ?? `Its columns are ${names.join(", ")}.`;
      throw new TsdbtError("usage", `${nameOf(table.relation)} has no column '${from}'.`, { hint });
    }
    if (table.mode !== "history" && to.startsWith("_valid_")) {
      throw new TsdbtError("usage", `${table.name} has no \`key\`, so it cannot keep history.`, {
        location: table.locate([]),
        hint: "Add a `key`.",
      });
    }
    renames.set(from, to);
  }
  const finalNames = (): string[] => names.map((name) => renames.get(name) ?? name);
  const isSpokenFor = (name: string): boolean => renames.has(name) || published.some(({ rawName }) => rawName === name);
  for (const { name, rawName } of published) {
    if (finalNames().includes(rawName)) continue;
    const match = names.find((each) => !isSpokenFor(each) && [rawName, plainName(name)].includes(plainName(each)));
    if (match !== undefined) renames.set(match, rawName);
  }
  refuseUnmappedHistory(
    table.mode === "history",
    finalNames().filter((name) => !published.some(({ rawName }) => rawName === name)),
  );
  return new Map([...renames].filter(([from, to]) => from !== to));
}

/** Closed versions that were taken for current rows would be closed again today, or wiped by a replacing load. */
function refuseUnmappedHistory(keepsHistory: boolean, otherNames: readonly string[]): void {
  const [hasStart, hasEnd] = ["_valid_from", "_valid_to"].map((name) => otherNames.includes(name));
  const suspect = otherNames.find((name) => /(valid|effective)_?(to|until|end)/i.test(name));
  if (keepsHistory && hasStart && hasEnd) return;
  if (!hasStart && suspect === undefined) return;
  throw new TsdbtError("usage", `The table seems to keep history, in ${suspect ?? "_valid_from"}.`, {
    hint: `${keepsHistory ? "Name" : "Give it a `key`, and name"} its columns with --valid-from and --valid-to.`,
  });
}

function ourColumns({ table }: Landing, has: (column: string) => boolean): string[] {
  const firstOf = (...names: string[]): string =>
    `coalesce(${[...names.filter(has).map((name) => `${name}::timestamptz`), "now()"].join(", ")})`;
  const loadedAt = `${firstOf("_loaded_at", "_valid_from")} as _loaded_at`;
  if (table.mode !== "history") return [loadedAt];
  // Other tools mark the current version with a far date or infinity.
  const end = has("_valid_to")
    ? "case when _valid_to::timestamptz < now() + '50 years' then _valid_to::timestamptz end"
    : "null::timestamptz";
  return [
    loadedAt,
    `${firstOf("_valid_from", "_loaded_at")} as _valid_from`,
    `${end} as _valid_to`,
    "null::text as _record_hash",
  ];
}
