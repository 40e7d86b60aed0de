import { once } from "node:events";
import type { DeployOptions } from "../../export/deploy/deploy-site.ts";
import type { CommandDefinition } from "../command.ts";
import { EXIT } from "../exit-codes.ts";
import { portFlag } from "../flags.ts";

const NAMES = { "[names...]": "the sites; without any, all" };

export const site: CommandDefinition = {
  name: "site",
  summary: "assemble each site's pages and tested exports into one static folder",
  arguments: NAMES,
  flags: [{ spec: "--force", description: "test, export and copy what is proven unchanged" }],
  async run({ invocation, args }) {
    const { runSites } = await import("../../pipeline/run-pipeline.ts");
    return (await runSites(invocation, args)) ? EXIT.success : EXIT.failed;
  },
};

export const deploy: CommandDefinition<DeployOptions> = {
  name: "deploy",
  summary: "assemble the sites and upload what changed to the target's bucket",
  arguments: NAMES,
  flags: [
    { spec: "--dry-run", description: "say what would be uploaded and deleted, and leave the bucket as it is" },
    { spec: "--overwrite", description: "replace files that something else put in the bucket" },
  ],
  async run({ invocation, args, options: { dryRun, overwrite } }) {
    const { runSites } = await import("../../pipeline/run-pipeline.ts");
    return (await runSites(invocation, args, { dryRun, overwrite })) ? EXIT.success : EXIT.failed;
  },
};

export const serve: CommandDefinition<{ readonly port: number }> = {
  name: "serve",
  summary: "preview the assembled sites on this machine, until Ctrl-C",
  arguments: { "[name]": "the site to serve; without one, all" },
  flags: [portFlag(8000)],
  async run({ invocation, args: [wanted], options, print }) {
    const { findAssembled } = await import("../../export/sites/find-assembled.ts");
    const { serveFolder } = await import("../../export/sites/serve-folder.ts");
    const { dir, sites } = findAssembled(invocation, wanted);
    const server = await serveFolder(dir, options.port);
    for (const { name, path } of sites) print(`Serving ${name} at ${server.url}${path}`);
    if (!invocation.signal.aborted) await once(invocation.signal, "abort");
    server.close();
  },
};
