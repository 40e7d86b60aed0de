import type { ListFormat } from "../../manifest/listing.ts";
import type { CommandDefinition } from "../command.ts";
import { RESOURCE_TYPE_FLAGS, SELECTION_FLAGS, type SelectionOptions } from "../flags.ts";

interface ListOptions extends SelectionOptions {
  readonly output: ListFormat;
  readonly outputKeys?: readonly string[];
}

export const ls: CommandDefinition<ListOptions> = {
  name: "ls",
  aliases: ["list"],
  summary: "list the nodes that a selection means",
  printsData: true,
  flags: [
    ...SELECTION_FLAGS,
    ...RESOURCE_TYPE_FLAGS,
    {
      spec: "--output <format>",
      description: "what to print of each",
      choices: ["selector", "name", "path", "json"],
      default: "selector",
    },
    {
      spec: "--output-keys <keys...>",
      description: "with --output json, the keys to print, such as name config.materialized",
    },
  ],
  async run({ invocation, options, print }) {
    const { loadProject } = await import("../../manifest/load-project.ts");
    const { writeManifest } = await import("../../manifest/artifact/manifest-json.ts");
    const { describeNodes } = await import("../../manifest/listing.ts");
    const { buildGraph } = await import("../../graph/graph.ts");
    const { listedTypes, selectNodes } = await import("../../graph/select.ts");
    const project = await loadProject(invocation);
    const selected = await selectNodes(project, buildGraph(project), invocation, {
      ...options,
      resourceTypes: listedTypes(options.resourceType),
      excludeResourceTypes: options.excludeResourceType,
      includeEmpty: true,
    });
    if (invocation.flags.writeJson !== false) writeManifest(project, invocation);
    const keys = options.outputKeys?.flatMap((words) => words.split(/\s+/));
    for (const line of describeNodes(project, selected, options.output, keys)) print(line);
  },
};
