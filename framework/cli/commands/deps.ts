import type { InstallOptions } from "../../manifest/packages/install.ts";
import type { CommandDefinition } from "../command.ts";

export const deps: CommandDefinition<InstallOptions> = {
  name: "deps",
  summary: "install the packages in packages.yml",
  flags: [
    { spec: "--upgrade", description: "take the newest versions that fit, whatever package-lock.yml says" },
    { spec: "--lock", description: "only write package-lock.yml" },
  ],
  async run({ invocation, options }) {
    const { installPackages } = await import("../../manifest/packages/install.ts");
    await installPackages(invocation, options);
  },
};
