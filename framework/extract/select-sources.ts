import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import { qualifiedNameMatcher } from "../graph/qualified-name.ts";
import type { SelectOptions } from "../graph/select.ts";
import { parseSelection, type Combination, type Criterion } from "../graph/selection.ts";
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
    (selector === undefined ? await selectByName(invocation, select, exclude) : undefined) ??
    (await selectInGraph(invocation, { select, exclude, selector }));
  const sources = chosen.filter((source) => source.extract !== undefined);
  if (name !== undefined) return { project, sources: [findByName(sources, name)] };
  if (sources.length === 0) {
    const hint = "Add one to a table under `sources`, or select with source:<source>.<table> or +<model>.";
    const problem = new TsdbtError("project", "No selected source table has an `extract:` block.", { hint });
    invocation.emit({ kind: "warning", problem });
  }
  return { project, sources };
}

interface Chosen {
  readonly project: SourcesProject;
  readonly chosen: readonly SourceNode[];
}

/**
 * Answers `source:` selectors without reading a model, so that a broken one stops no extract. Gives nothing for other
 * selectors, and for a name that matches nothing, which the whole project explains best.
 */
async function selectByName(
  invocation: Invocation,
  select: readonly string[],
  exclude: readonly string[],
): Promise<Chosen | undefined> {
  const [included, excluded] = [select, exclude].map((values) =>
    parseSelection(values).parts.map((word) => (word as Combination).parts as Criterion[]),
  ) as [Criterion[][], Criterion[][]];
  const terms = [...included, ...excluded].flat();
  if (terms.some((term) => term.method !== "source" || term.withChildrensParents)) return undefined;
  const project = await loadSources(invocation);
  const matches = (term: Criterion, source: SourceNode): boolean => qualifiedNameMatcher("source", term.value)(source);
  if (!terms.every((term) => project.sources.some((source) => matches(term, source)))) return undefined;
  const isIn = (words: readonly Criterion[][], source: SourceNode): boolean =>
    words.some((word) => word.every((term) => matches(term, source)));
  const isChosen = (source: SourceNode): boolean =>
    (included.length === 0 || isIn(included, source)) && !isIn(excluded, source);
  return { project, chosen: project.sources.filter(isChosen) };
}

async function selectInGraph(invocation: Invocation, options: SelectOptions): Promise<Chosen> {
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
