import { selectRunnable } from "../build/open-run.ts";
import { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import { exportsOf } from "../export/run-exports.ts";
import { buildGraph } from "../graph/graph.ts";
import { selectNodes, type SelectOptions } from "../graph/select.ts";
import type { Invocation } from "../invocation.ts";
import type { ExportNode, ProjectNode, SourceNode } from "../manifest/nodes.ts";
import { distinct } from "../manifest/plain-data.ts";
import type { Project, Site } from "../manifest/project.ts";

/** What each step is to do. */
export interface Work {
  readonly sources: readonly SourceNode[];
  /** The unique ids of the sources to read in full. */
  readonly refreshed: ReadonlySet<string>;
  readonly nodes: readonly ProjectNode[];
  readonly exports: readonly ExportNode[];
  readonly sites: readonly Site[];
}

export interface PipelineSelection extends SelectOptions {
  /** Selectors for sources whose publishers are not asked. */
  readonly skipExtract?: readonly string[];
  /** Selectors for sources to read in full, without a full refresh of any model. */
  readonly refresh?: readonly string[];
}

function exportsIn(sites: readonly Site[]): ExportNode[] {
  return distinct(sites.flatMap((site) => site.exports.map(({ node }) => node)));
}

/** The named sites, or all, with their exports. */
export function chooseSites(project: Project, names: readonly string[]): Work {
  const known = project.sites.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined || known.length === 0) {
    throw new TsdbtError("usage", unknown ? `There is no site '${unknown}'.` : "This project has no sites.", {
      hint: didYouMean(unknown ?? "", known) ?? "Declare it under `sites:` in manifest.yml.",
    });
  }
  const sites = project.sites.filter(({ name }) => names.length === 0 || names.includes(name));
  return { sources: [], refreshed: new Set(), nodes: [], exports: exportsIn(sites), sites };
}

/** The selected nodes. A site comes with any of its exports and brings the others, unless one is excluded. */
export async function chooseWork(project: Project, invocation: Invocation, options: PipelineSelection): Promise<Work> {
  const graph = buildGraph(project);
  const named = async (select: readonly string[] = [], run = invocation): Promise<Set<string>> =>
    select.length > 0 ? selectNodes(project, graph, run, { select }) : new Set();
  const ids = await selectNodes(project, graph, invocation, options);
  // The selection has had its warnings, and one without any model is no mistake here.
  const quiet = {
    ...invocation,
    emit: () => {},
    flags: { ...invocation.flags, warnError: false, warnErrorOptions: undefined },
  };
  const excluded = await named(options.exclude, quiet);
  const [skipped, refreshed] = [await named(options.skipExtract), await named(options.refresh)];

  const isNarrowed = Boolean(options.select?.length || options.selector);
  const sites = project.sites.filter((site) => {
    const own = site.exports.map(({ node }) => node.uniqueId);
    return own.length === 0 ? !isNarrowed : own.some((id) => ids.has(id)) && !own.some((id) => excluded.has(id));
  });
  return {
    sources: project.sources.filter(
      ({ uniqueId: id, extract }) => extract && (refreshed.has(id) || (ids.has(id) && !skipped.has(id))),
    ),
    refreshed,
    nodes: await selectRunnable(project, quiet, "build", options),
    exports: distinct([...exportsOf(project).filter(({ uniqueId }) => ids.has(uniqueId)), ...exportsIn(sites)]),
    sites,
  };
}
