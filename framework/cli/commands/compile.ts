import type { CommandDefinition } from "../command.ts";
import { EMPTY, FULL_REFRESH, PREVIEW_FLAGS, type PreviewOptions } from "../flags.ts";

export const compile: CommandDefinition<PreviewOptions> = {
  name: "compile",
  summary: "render models, tests and analyses to SQL under target/compiled",
  flags: [...PREVIEW_FLAGS, FULL_REFRESH, EMPTY],
  printsData: true,
  async run({ invocation, options, print }) {
    const { compileProject } = await import("../../build/compile/compile-project.ts");
    const compiled = (await compileProject(invocation, options)).filter((each) => each.compiledSql !== undefined);
    const isInline = options.inline !== undefined;
    // As in dbt, only the nodes that were asked for by name are printed.
    const named = new Set(options.select?.flatMap((selector) => selector.split(/[^\w.-]+/)));
    for (const { node, compiledSql: sql = "" } of compiled.filter((each) => isInline || named.has(each.node.name))) {
      const json = JSON.stringify({ node: isInline ? undefined : node.name, compiled: sql }, null, 2);
      if (!isInline) invocation.emit({ kind: "log", level: "info", message: `Compiled node '${node.name}' is:` });
      print(options.output === "json" ? json : sql, {
        name: "CompiledNode",
        data: { node_name: node.name, unique_id: node.uniqueId, compiled: sql, is_inline: isInline },
      });
    }
    const message = `Compiled ${compiled.length} ${compiled.length === 1 ? "node" : "nodes"}.`;
    if (!isInline) invocation.emit({ kind: "log", level: "info", message });
  },
};
