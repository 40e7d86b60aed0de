import { expect, test } from "vitest";
import type { CommandDefinition } from "./command.ts";
import { COMMON_FLAGS, type Flag } from "./flags.ts";
import { COMMANDS } from "./program.ts";

function flagTable(flags: readonly Flag[]) {
  const rows = flags
    .filter(({ description }) => description !== undefined)
    .map(({ spec, description, env, choices, default: fallback }) => {
      const values = choices ? `: ${choices.map((choice) => `\`${choice}\``).join(", ")}` : "";
      const meaning = `${description}${values}${fallback === undefined ? "" : ` (default: ${JSON.stringify(fallback)})`}`;
      return `| \`${spec}\` | ${meaning.replace(/[|<]/g, "\\$&")} | ${env ? `\`${env}\`` : ""} |`;
    });
  return rows.length > 0 ? [["| Flag | Meaning | Variable |", "|---|---|---|", ...rows].join("\n")] : [];
}

function section({ name, summary, aliases, arguments: args = {}, flags = [] }: CommandDefinition) {
  return [
    `### ${["tsdbt", name, ...Object.keys(args).map((arg) => `\`${arg}\``)].join(" ")}`,
    `${summary[0]?.toUpperCase()}${summary.slice(1).replace(/\.$/, "")}.${aliases ? ` Also \`${aliases.join("`, `")}\`.` : ""}`,
    ...Object.entries(args).map(([arg, meaning]) => `- \`${arg}\`: ${meaning}`),
    ...flagTable(flags),
  ];
}

test("docs/commands.md is current (`npm run docs:commands` writes it)", async () => {
  const idle = COMMON_FLAGS.filter(({ description, env }) => description === undefined && env === undefined);
  const page = [
    "# Commands",
    "`npm run docs:commands` generates this page from the commands' definitions. [Output](output.md) describes what they print, and their exit codes.",
    "## Flags of every command",
    "These go before or after the command's name. A flag wins over its variable, and a switch with a `DBT_` variable has a `--no-` form. `-m` and `--models` mean `--select`.",
    ...flagTable(COMMON_FLAGS),
    `These flags of dbt are accepted and change nothing: ${idle.map(({ spec }) => `\`${spec.split(" ")[0]}\``).join(", ")}.`,
    "## The commands",
    ...COMMANDS.flatMap(section),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/commands.md");
});
