import { didYouMean } from "../errors/suggest.ts";
import type { Invocation } from "../invocation.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import { Problems } from "../manifest/problems.ts";
import type { Project } from "../manifest/project.ts";
import { reach, type ProjectGraph } from "./graph.ts";
import { matcherFor, RESOURCE_TYPES } from "./methods.ts";
import { readNamedSelectors } from "./named-selectors.ts";
import {
  choose,
  INDIRECT_SELECTIONS,
  parseSelection,
  selectorError,
  type Combination,
  type Criterion,
  type IndirectSelection,
  type Selection,
} from "./selection.ts";
import { unknownNameError } from "./unknown-name.ts";

export interface SelectOptions {
  readonly select?: readonly string[];
  readonly exclude?: readonly string[];
  /** A name from `selectors.yml`. */
  readonly selector?: string;
  /** The types to keep. Without it, all. */
  readonly resourceTypes?: readonly string[];
  readonly excludeResourceTypes?: readonly string[];
  readonly indirectSelection?: string;
  /** Whether to keep models and tests whose file is empty, which are listed but never run. */
  readonly includeEmpty?: boolean;
}

/** `possible` adds the tests that have only some of their parents selected so far. */
interface Selected {
  readonly certain: ReadonlySet<string>;
  readonly possible: ReadonlySet<string>;
}

interface Search {
  readonly project: Project;
  readonly graph: ProjectGraph;
  readonly invocation: Invocation;
  readonly problems: Problems;
  readonly mode: IndirectSelection;
  /** The words of the command line that selected nothing. */
  readonly emptyWords: string[];
}

/** The unique ids that dbt's selection flags mean. An unknown name is an error; any other empty result warns. */
export async function selectNodes(
  project: Project,
  graph: ProjectGraph,
  invocation: Invocation,
  options: SelectOptions,
): Promise<Set<string>> {
  const problems = new Problems(invocation);
  const modeName = options.indirectSelection ?? project.flags.indirect_selection;
  const modes = Object.fromEntries(INDIRECT_SELECTIONS.map((each) => [each, each]));
  const mode = typeof modeName === "string" ? choose("indirect selection", modeName, modes) : "eager";
  const search: Search = { project, graph, invocation, problems, mode, emptyWords: [] };

  const [included, excluded] = selectionsOf(project, options);
  const ids = included === undefined ? project.nodes.keys() : evaluate(included, search).certain;
  const left = evaluate(excluded, search).certain;
  problems.throwIfAny();
  const selected = new Set<string>();
  for (const id of ids) if (!left.has(id) && isWanted(project.nodes.get(id), options)) selected.add(id);

  for (const word of search.emptyWords)
    problems.warnAs("NoNodesForSelectionCriteria", `The selector '${word}' matches no enabled node.`);
  if (selected.size === 0 && search.emptyWords.length === 0)
    problems.warnAs("NothingToDo", "Nothing is selected, so there is nothing to do.");
  problems.throwIfAny();
  return selected;
}

/** The types that `ls --resource-type` means. Analyses are listed only on request, and hooks never. */
export function listedTypes(typed: readonly string[] = ["default"]): string[] {
  const all = RESOURCE_TYPES.filter((type) => type !== "operation");
  const choices = {
    ...Object.fromEntries([...all, "function"].map((type) => [type, [type]])),
    all,
    default: all.filter((type) => type !== "analysis"),
  };
  return typed.flatMap((type) => choose("resource type", type.toLowerCase(), choices));
}

function selectionsOf(
  project: Project,
  { select = [], exclude = [], selector }: SelectOptions,
): [Selection | undefined, Selection] {
  const excluded = parseSelection(exclude);
  if (selector === undefined && select.length > 0) return [parseSelection(select), excluded];
  if (selector === undefined && exclude.length > 0) return [undefined, excluded];
  const { byName, byDefault } = readNamedSelectors(project);
  if (selector === undefined) return [byDefault, excluded];
  if (select.length + exclude.length > 0) {
    throw selectorError(
      "--selector cannot be combined with --select or --exclude.",
      "Put them in one definition in selectors.yml.",
    );
  }
  const named = byName.get(selector);
  if (named !== undefined) return [named, excluded];
  throw selectorError(
    `There is no selector '${selector}'.`,
    didYouMean(selector, byName.keys()) ?? "Define it in selectors.yml.",
  );
}

function isWanted(node: ProjectNode | undefined, options: SelectOptions): boolean {
  if (node === undefined || options.excludeResourceTypes?.includes(node.resourceType) === true) return false;
  if (options.resourceTypes?.includes(node.resourceType) === false) return false;
  if (options.includeEmpty === true || node.resourceType === "seed" || !("rawCode" in node)) return true;
  return node.rawCode !== "" || node.refusal !== undefined;
}

function evaluate(selection: Selection, search: Search): Selected {
  if (selection.kind === "criterion") return evaluateCriterion(selection, search);
  const parts = selection.parts.map((part) => evaluate(part, search));
  const certain = combine(
    selection.kind,
    parts.map((part) => part.certain),
  );
  const possible = combine(
    selection.kind,
    parts.map((part) => part.possible),
  );
  // Several terms together may select all the parents of a test that none of them could select alone.
  if (selection.kind !== "difference" && (search.mode === "cautious" || search.mode === "buildable")) {
    const isReady = readinessTest(certain, search.mode, search);
    for (const id of [...possible].filter((each) => !certain.has(each) && isReady(each))) certain.add(id);
  }
  if (selection.typed !== undefined && certain.size === 0) search.emptyWords.push(selection.typed);
  return { certain, possible };
}

function combine(kind: Combination["kind"], sets: readonly ReadonlySet<string>[]): Set<string> {
  if (kind === "union") return new Set(sets.flatMap((set) => [...set]));
  const [first = [], ...others] = sets;
  return new Set([...first].filter((id) => others.every((set) => set.has(id) === (kind === "intersection"))));
}

function evaluateCriterion(criterion: Criterion, search: Search): Selected {
  const { project, graph, problems } = search;
  const matches = problems.attempt(() => matcherFor(criterion, project, search.invocation));
  const named = matches === undefined ? [] : [...project.nodes.values()].filter(matches).map((node) => node.uniqueId);
  if (matches !== undefined && named.length === 0 && !project.disabled.some(matches)) {
    const error = unknownNameError(criterion, project);
    if (error !== undefined) problems.report("error", error);
  }

  const children = reach(graph, named, "children", criterion.withChildrensParents ? Infinity : criterion.childDepth);
  const parents = criterion.withChildrensParents
    ? reach(graph, [...named, ...children], "parents")
    : reach(graph, named, "parents", criterion.parentDepth);
  const selected = new Set([...named, ...children, ...parents]);

  const mode = criterion.indirect ?? search.mode;
  if (mode === "empty") return { certain: selected, possible: selected };
  const tests = [...reach(graph, selected, "children", 1)].filter((id) => /^(unit_)?test\./.test(id));
  const ready = mode === "eager" ? tests : tests.filter(readinessTest(selected, mode, search));
  return { certain: new Set([...selected, ...ready]), possible: new Set([...selected, ...tests]) };
}

/** Tells whether a test has all its parents selected or, when `buildable`, also upstream of the selection or sources. */
function readinessTest(
  selected: ReadonlySet<string>,
  mode: "cautious" | "buildable",
  { graph }: Search,
): (testId: string) => boolean {
  const upstream = mode === "buildable" ? reach(graph, selected, "parents") : undefined;
  const isAvailable = (id: string): boolean =>
    selected.has(id) || (upstream !== undefined && (upstream.has(id) || id.startsWith("source.")));
  return (testId) => graph.inNeighbors(testId).every(isAvailable);
}
