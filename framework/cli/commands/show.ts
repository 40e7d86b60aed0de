import type { CommandDefinition } from "../command.ts";
import { FULL_REFRESH, parseInteger, PREVIEW_FLAGS, type PreviewOptions } from "../flags.ts";

export const show: CommandDefinition<PreviewOptions & { readonly limit: number }> = {
  name: "show",
  summary: "print the first rows of a model's query, without writing anything",
  flags: [
    ...PREVIEW_FLAGS,
    { spec: "--limit <n>", description: "how many rows, or -1 for all", parse: parseInteger, default: 5 },
    FULL_REFRESH,
  ],
  printsData: true,
  async run({ invocation, options, print, printTable }) {
    const { showNodes } = await import("../../build/compile/show.ts");
    const isInline = options.inline !== undefined;
    for await (const { node, sample } of showNodes(invocation, options)) {
      if (options.output === "text") {
        if (!isInline) invocation.emit({ kind: "log", level: "info", message: `Previewing node '${node.name}':` });
        printTable(sample);
        continue;
      }
      // Postgres's own JSON goes out untouched, so that large integers and decimals keep every digit.
      const preview = `[${sample.rows.map(([row]) => `\n    ${row}`).join(",")}\n  ]`;
      print(`{\n${isInline ? "" : `  "node": ${JSON.stringify(node.name)},\n`}  "show": ${preview}\n}`, {
        name: "ShowNode",
        data: { node_name: node.name, unique_id: node.uniqueId, preview, is_inline: isInline },
      });
    }
  },
};
