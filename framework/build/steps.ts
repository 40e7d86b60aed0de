import type { ProjectNode, RelationNode, TestNode, UnitTestNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import { macrosOf } from "../template/macros/registry.ts";
import type { Step } from "./scheduler.ts";

/** What is done on one connection. */
export type Work =
  /** `gates` are the tests that decide whether it is published. */
  | { readonly kind: "relation"; readonly node: RelationNode; readonly gates: readonly TestNode[] }
  | { readonly kind: "tests"; readonly tests: readonly TestNode[] }
  | { readonly kind: "unit test"; readonly node: UnitTestNode };

type Nodes = ReadonlyMap<string, ProjectNode>;

export function isBuilt(node: ProjectNode | undefined): node is RelationNode {
  if (node?.resourceType === "model") return node.config.materialized !== "ephemeral";
  return node?.resourceType === "seed" || node?.resourceType === "snapshot";
}

export function nodesOf(work: Work): readonly ProjectNode[] {
  if (work.kind === "tests") return work.tests;
  return work.kind === "relation" ? [work.node, ...work.gates] : [work.node];
}

function reachable(start: string, neighbours: (id: string) => readonly string[]): Set<string> {
  const found = new Set(neighbours(start));
  for (const id of found) for (const next of neighbours(id)) found.add(next);
  return found;
}

/** The parent that descends from all the test's other parents. A source is never built, so it need not be waited for. */
export function gatedBy(test: TestNode, nodes: Nodes): string | undefined {
  const parents = test.dependsOn.filter((id) => id === test.attachedTo || nodes.get(id)?.resourceType !== "source");
  if (parents.length === 1) return parents[0];
  return parents.find((candidate) => {
    const ancestors = reachable(candidate, (id) => nodes.get(id)?.dependsOn ?? []);
    return parents.every((id) => id === candidate || ancestors.has(id));
  });
}

/** Whether a test's macros keep tables of their own, which a withheld build must not take back. Such a test cannot gate. */
export function commitsItself(test: TestNode, project: Project): boolean {
  return test.macros.some((id) => macrosOf(project).mayCommit(id));
}

function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/**
 * Orders the selected nodes, through those that were left out. As in dbt, whatever descends from all of a test's
 * parents waits for that test, and a model waits for its unit tests.
 */
export function planSteps(
  project: Project,
  selected: readonly ProjectNode[],
  workerOf: (work: Work) => Step["work"],
): Step[] {
  const { nodes } = project;
  const built = new Set(selected.filter(isBuilt).map((node) => node.uniqueId));
  const gates = new Map<string, TestNode[]>();
  const groups = new Map<string, TestNode[]>();
  for (const test of selected) {
    if (test.resourceType !== "test") continue;
    const gated = built.size > 0 && !commitsItself(test, project) ? gatedBy(test, nodes) : undefined;
    if (gated !== undefined && built.has(gated)) append(gates, gated, test);
    // Generic tests on the same relations go together, so that they can share a scan.
    else append(groups, test.generic ? test.dependsOn.join(" ") : test.uniqueId, test);
  }

  const steps = new Map<string, Step>();
  const children = new Map<string, string[]>();
  const stepsOf = (ids: Iterable<string>): Step[] => [...ids].flatMap((id) => steps.get(id) ?? []);
  // Where nothing is built, nothing needs to wait.
  const ordered = built.size === 0 ? [] : [...nodes.values()].filter((node) => !node.resourceType.endsWith("test"));
  for (const node of ordered) {
    const id = node.uniqueId;
    const work =
      built.has(id) && isBuilt(node) ? workerOf({ kind: "relation", node, gates: gates.get(id) ?? [] }) : undefined;
    steps.set(id, { id, after: [], work });
    for (const parent of node.dependsOn) append(children, parent, id);
  }
  for (const node of ordered) steps.get(node.uniqueId)?.after.push(...stepsOf(node.dependsOn));

  const childrenOf = (id: string): string[] => children.get(id) ?? [];
  function waitingOn(parents: readonly string[]): string[] {
    if (parents.length === 1) return childrenOf(parents[0] as string);
    const [first = [], ...others] = parents.map((id) => reachable(id, childrenOf));
    return [...first].filter((id) => others.every((descendants) => descendants.has(id)));
  }
  function testStep(work: Work, after: readonly string[], before: readonly string[]): Step {
    const step = { id: nodesOf(work)[0]?.uniqueId, after: stepsOf(after), work: workerOf(work) };
    for (const later of stepsOf(before)) later.after.push(step);
    return step;
  }

  const testSteps = [...groups.values()].map((tests) => {
    const parents = tests[0]?.dependsOn ?? [];
    return testStep({ kind: "tests", tests }, parents, waitingOn(parents));
  });
  const unitTestSteps = selected
    .filter((node) => node.resourceType === "unit_test")
    .map((node) => testStep({ kind: "unit test", node }, nodes.get(node.modelId)?.dependsOn ?? [], [node.modelId]));
  return [...steps.values(), ...unitTestSteps, ...testSteps];
}
