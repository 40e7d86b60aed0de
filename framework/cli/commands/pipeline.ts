import type { PipelineSelection } from "../../pipeline/choose-work.ts";
import type { CommandDefinition } from "../command.ts";
import { EXIT } from "../exit-codes.ts";
import { dbtFlag, SELECTION_FLAGS } from "../flags.ts";

export const pipeline: CommandDefinition<PipelineSelection & { readonly deploy?: boolean }> = {
  name: "pipeline",
  summary: "extract what is new, then build, test, export and assemble the sites",
  flags: [
    ...SELECTION_FLAGS,
    { spec: "--deploy", description: "then upload the sites to the target's bucket" },
    { spec: "--refresh <selectors...>", description: "read these sources in full, even if unchanged or incremental" },
    { spec: "--skip-extract <selectors...>", description: "use these sources as they are, without asking for news" },
    dbtFlag("-f, --full-refresh", "read every source in full, and rebuild incrementals and seeds from nothing"),
    { spec: "--force", description: "as --force of extract, build and export" },
  ],
  async run({ invocation, options }) {
    const { runPipeline } = await import("../../pipeline/run-pipeline.ts");
    return (await runPipeline(invocation, options, options.deploy ? {} : undefined)) ? EXIT.success : EXIT.failed;
  },
};
