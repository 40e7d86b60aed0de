import { InvalidArgumentError } from "commander";
import type { DiffOptions } from "../../reconcile/diff.ts";
import type { CommandDefinition } from "../command.ts";
import { EXIT } from "../exit-codes.ts";
import { OUTPUT, parseCount } from "../flags.ts";

function parseDistance(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("Give a number of metres, such as 0.5.");
  return Number(text);
}

export const diff: CommandDefinition<DiffOptions & { readonly output: "text" | "json"; readonly exitCode?: boolean }> =
  {
    name: "diff",
    summary: "compare the rows of two relations, without writing anything",
    arguments: {
      "<a>": "a model, seed or snapshot, source.table, or schema.table",
      "<b>": "the one to compare it with",
    },
    flags: [
      { spec: "-k, --key <columns...>", description: "what identifies a row; a_name=b_name if the names differ" },
      { spec: "--match <columns...>", description: "also compare columns of different names: a_name=b_name" },
      { spec: "--ignore <columns...>", description: "columns to leave out" },
      { spec: "--normalize", description: "let text differ in case and spaces, and take blank text for null" },
      { spec: "--tolerance <metres>", description: "how far apart two shapes may be", parse: parseDistance },
      { spec: "--limit <n>", description: "how many differing values of each column", parse: parseCount, default: 5 },
      OUTPUT,
      { spec: "--exit-code", description: "exit with 1 if there are differences" },
    ],
    printsData: true,
    async run({ invocation, options, args: [a = "", b = ""], print }) {
      const { diffRelations } = await import("../../reconcile/diff.ts");
      const { formatDiff } = await import("../report/format-diff.ts");
      const report = await diffRelations(invocation, [a, b], options);
      const text = options.output === "json" ? JSON.stringify(report, null, 2) : formatDiff(report, invocation.secrets);
      print(text, { name: "Diff", data: report });
      return options.exitCode && !report.identical ? EXIT.failed : EXIT.success;
    },
  };
