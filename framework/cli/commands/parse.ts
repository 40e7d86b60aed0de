import type { CommandDefinition } from "../command.ts";

export const parse: CommandDefinition = {
  name: "parse",
  summary: "check the project for mistakes and write target/manifest.json, without a database",
  async run({ invocation }) {
    const { loadProject } = await import("../../manifest/load-project.ts");
    const { writeManifest } = await import("../../manifest/artifact/manifest-json.ts");
    const { summarize } = await import("../../manifest/listing.ts");
    const project = await loadProject(invocation);
    if (invocation.flags.writeJson !== false) writeManifest(project, invocation);
    invocation.emit({ kind: "log", level: "info", message: summarize(project) });
  },
};
