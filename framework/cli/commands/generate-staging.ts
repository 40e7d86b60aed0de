import type { StagingOptions } from "../../generate/staging.ts";
import { TsdbtError } from "../../errors/error.ts";
import type { CommandDefinition } from "../command.ts";

export const generateStaging: CommandDefinition<Partial<StagingOptions>> = {
  name: "generate staging",
  summary: "write a staging model, with descriptions and tests, for each table of a source",
  flags: [
    { spec: "--source <name>", description: "the source whose tables are staged" },
    { spec: "--table <name>", description: "only this table; with --url, the name to give it" },
    { spec: "--url <address>", description: "first add this Socrata dataset, ArcGIS layer or file to the source" },
    { spec: "--key <columns...>", description: "with --url, the columns that identify a row, so that history is kept" },
    { spec: "--force", description: "overwrite files that were edited by hand" },
  ],
  async run({ invocation, options: { source, table, url, key }, print }) {
    if (source === undefined) {
      throw new TsdbtError("usage", "Say which source to stage.", { hint: "Add --source <name>." });
    }
    const { generateStaging } = await import("../../generate/staging.ts");
    const columns = key?.flatMap((list) => list.split(",")).map((column) => column.trim());
    for await (const step of generateStaging(invocation, { source, table, url, key: columns })) {
      if (step.kind === "message") print(step.text);
      else if (step.kind === "failure") {
        const task = { id: `source.${step.table}`, name: step.table, label: "staging" };
        const outcome = { status: "error", message: "not generated", durationMs: 0, error: step.error } as const;
        invocation.emit({ kind: "finished", task, outcome });
      } else if (step.status === "edited") {
        print(`${"kept".padEnd(10)}${step.file} was edited by hand and is not overwritten; --force would apply this:`);
        print(step.difference ?? "");
      } else print(`${step.status.padEnd(10)}${step.file}`);
    }
  },
};
