import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { SelectOptions } from "../graph/select.ts";
import type { Invocation } from "../invocation.ts";
import { loadSources } from "../manifest/load-sources.ts";
import type { SourceNode } from "../manifest/nodes.ts";
import type { SourcesProject } from "../manifest/project.ts";

export interface SourceSelection extends Pick<SelectOptions, "select" | "exclude" | "selector"> {
  /** Exactly one table, as `source.table`. */
  readonly name?: string;
}

/** The selected source tables that have an `extract:` block. */
export async function selectSources(
  invocation: Invocation,
  selection: SourceSelection,
): Promise<{ readonly project: SourcesProject; readonly sources: readonly SourceNode[] }> {
  const { select = [], exclude = [], selector, name } = selection;
  const { project, chosen } =
    select.length + exclude.length > 0 || selector !== undefined
      ? await selectInGraph(invocation, { select, exclude, selector })
      : await loadSources(invocation).then((loaded) => ({ project: loaded, chosen: loaded.sources }));
  const sources = chosen.filter((source) => source.extract !== undefined);
  if (name !== undefined) return { project, sources: [findByName(sources, name)] };
  if (sources.length === 0) {
    const hint = "Add one to a table under `sources`, or select with source:<source>.<table> or +<model>.";
    const problem = new TsdbtError("project", "No selected source table has an `extract:` block.", { hint });
    invocation.emit({ kind: "warning", problem });
  }
  return { project, sources };
}

async function selectInGraph(
  invocation: Invocation,
  options: SelectOptions,
): Promise<{ readonly project: SourcesProject; readonly chosen: readonly SourceNode[] }> {
  const [{ loadProject }, { buildGraph }, { selectNodes }] = await Promise.all([
    import("../manifest/load-project.ts"),
    import("../graph/graph.ts"),
    import("../graph/select.ts"),
  ]);
  const project = await loadProject(invocation);
  const ids = await selectNodes(project, buildGraph(project), invocation, options);
  return { project, chosen: project.sources.filter(({ uniqueId }) => ids.has(uniqueId)) };
}

function findByName(sources: readonly SourceNode[], typed: string): SourceNode {
  const byName = new Map(sources.map((source) => [`${source.sourceName}.${source.name}`, source]));
  const found = byName.get(typed.replace(/^source:/, ""));
  if (found) return found;
  throw new TsdbtError("usage", `No source table '${typed}' has an \`extract:\` block.`, {
    hint: didYouMean(typed, byName.keys()) ?? "Name it as <source>.<table>.",
  });
}
