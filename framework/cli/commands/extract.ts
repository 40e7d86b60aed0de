import type { AdoptOptions } from "../../extract/adopt.ts";
import type { CommandDefinition } from "../command.ts";
import { EXIT } from "../exit-codes.ts";
import { parseCount, SELECTION_FLAGS, type SelectionOptions } from "../flags.ts";

const library = (): Promise<typeof import("../../extract/extract.ts")> => import("../../extract/extract.ts");

const TABLE_ARGUMENT = { "<table>": "a source table, as source.table" };

export const extract: CommandDefinition<
  SelectionOptions & { readonly sample?: number; readonly schemaOnly?: boolean }
> = {
  name: "extract",
  summary: "load source tables from their publishers into the raw layer",
  flags: [
    ...SELECTION_FLAGS,
    {
      spec: "-f, --full-refresh",
      description: "read everything, even if it is unchanged or the source is incremental",
    },
    { spec: "--force", description: "load what is proven unchanged, and allow a load that removes most rows" },
    { spec: "--sample <rows>", description: "load only this many rows, on a scratch database", parse: parseCount },
    { spec: "--schema-only", description: "create the raw tables without rows, on a scratch database" },
  ],
  async run({ invocation, options }) {
    const { withTables, extractTables } = await library();
    await withTables(invocation, options, (run) =>
      extractTables(run, { limit: options.schemaOnly ? 0 : options.sample }),
    );
  },
};

export const freshness: CommandDefinition<SelectionOptions> = {
  name: "freshness",
  summary: "ask each publisher whether it has new data; exit 99 if none has",
  flags: SELECTION_FLAGS,
  async run({ invocation, options }) {
    const { withTables, checkFreshness } = await library();
    const verdict = await withTables(invocation, options, checkFreshness);
    return { new: EXIT.success, "nothing new": EXIT.nothingNew, failed: EXIT.failed }[verdict];
  },
};

export const accept: CommandDefinition = {
  name: "accept",
  summary: "accept the new, removed and retyped columns that an extract reported",
  arguments: TABLE_ARGUMENT,
  async run({ invocation, args: [name = ""] }) {
    await (await library()).acceptTable(invocation, name);
  },
};

export const purge: CommandDefinition = {
  name: "purge",
  summary: "erase the stored values of a table's excluded columns, history included",
  arguments: TABLE_ARGUMENT,
  async run({ invocation, args: [name = ""] }) {
    await (await library()).purgeTable(invocation, name);
  },
};

export const adopt: CommandDefinition<AdoptOptions> = {
  name: "adopt",
  summary: "take over a raw table that something else loaded, with its history",
  arguments: TABLE_ARGUMENT,
  flags: [
    { spec: "--valid-from <column>", description: "when each version began" },
    { spec: "--valid-to <column>", description: "when each version ended: null or a far date if it is current" },
    { spec: "--loaded-at <column>", description: "when each row was loaded" },
    { spec: "--map <old=new...>", description: "columns to rename to their raw names" },
  ],
  async run({ invocation, options, args: [name = ""] }) {
    await (await library()).adoptTable(invocation, name, options);
  },
};
