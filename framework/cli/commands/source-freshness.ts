import { resolve } from "node:path";
import type { CommandDefinition } from "../command.ts";
import { SELECTION_FLAGS, type SelectionOptions } from "../flags.ts";

export const sourceFreshness: CommandDefinition<SelectionOptions & { readonly output?: string }> = {
  name: "source freshness",
  aliases: ["snapshot-freshness"],
  summary: "check how long ago each source table was loaded",
  flags: [...SELECTION_FLAGS, { spec: "-o, --output <file>", description: "where to write sources.json" }],
  async run({ invocation, options, host }) {
    const { checkSourceFreshness } = await import("../../build/source-freshness.ts");
    const output = options.output === undefined ? undefined : resolve(host.cwd, options.output);
    await checkSourceFreshness(invocation, { ...options, output });
  },
};
