import { resolve } from "node:path";
import type { CommandDefinition } from "../command.ts";

export const init: CommandDefinition = {
  name: "init",
  summary: "start a small project that builds with nothing configured",
  arguments: { "<dir>": "the folder to create it in; no file is ever overwritten" },
  flags: [{ spec: "-s, --skip-profile-setup" }],
  needsNoProject: true,
  async run({ args: [dir = "."], host, print }) {
    const { initProject } = await import("../../init/init-project.ts");
    const written = initProject(resolve(host.cwd, dir));
    print([`Wrote a project with generated sample data in ${dir}:`, ...written.map((path) => `  ${path}`)].join("\n"));
    print("\nIn that folder, try:\n  tsdbt build\n  tsdbt show --select species");
  },
};
