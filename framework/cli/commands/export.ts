import type { CommandDefinition } from "../command.ts";
import { SELECTION_FLAGS, type SelectionOptions } from "../flags.ts";

export const exportCommand: CommandDefinition<SelectionOptions & { readonly skipTests?: boolean }> = {
  name: "export",
  summary: "write the manifest's exports as files and tiles",
  arguments: { "[names...]": "the exports to write; without any, all" },
  flags: [
    ...SELECTION_FLAGS,
    { spec: "--force", description: "write what is proven unchanged" },
    { spec: "--skip-tests", description: "write what is published, without running its data tests" },
  ],
  async run({ invocation, options, args }) {
    const { exportProject } = await import("../../pipeline/export-project.ts");
    await exportProject(invocation, {
      ...options,
      select: [...args.map((name) => `export:${name}`), ...(options.select ?? [])],
    });
  },
};
