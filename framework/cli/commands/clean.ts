import type { CommandDefinition } from "../command.ts";

export const clean: CommandDefinition = {
  name: "clean",
  summary: "delete the folders in clean-targets (default: target)",
  async run({ invocation }) {
    const { cleanProject } = await import("../../manifest/clean.ts");
    const deleted = cleanProject(invocation);
    const message = deleted.length === 0 ? "There is nothing to delete." : `Deleted ${deleted.join(", ")}.`;
    invocation.emit({ kind: "log", level: "info", message });
  },
};
