import { isFailure } from "../build/result.ts";
import { gatedBy } from "../build/steps.ts";
import type { Outcome } from "../events.ts";
import { buildGraph, reach } from "../graph/graph.ts";
import type { ExportNode, TestNode } from "../manifest/nodes.ts";
import { distinct } from "../manifest/plain-data.ts";
import type { Project } from "../manifest/project.ts";

/** What stands between an export and the public. */
export interface Guard {
  readonly upstream: ReadonlySet<string>;
  readonly tests: readonly TestNode[];
}

/** The nodes that a test's failure speaks against. The far side of a `relationships` test is not one. */
export function subjectsOf(test: TestNode, { nodes }: Project): readonly string[] {
  const named = [gatedBy(test, nodes), test.attachedTo].filter((id) => id !== undefined);
  return named.length > 0 ? named : test.dependsOn;
}

export function guardsOf(project: Project, exports: readonly ExportNode[]): Map<ExportNode, Guard> {
  const tests = [...project.nodes.values()]
    .filter((node) => node.resourceType === "test")
    .map((test) => ({ test, subjects: subjectsOf(test, project) }));
  return new Map(
    exports.map((node) => {
      const upstream = reach(buildGraph(project), [node.uniqueId], "parents");
      const own = tests.filter(({ subjects }) => subjects.some((id) => upstream.has(id)));
      return [node, { upstream, tests: own.map(({ test }) => test) }];
    }),
  );
}

export function testsOf(guards: ReadonlyMap<ExportNode, Guard>): TestNode[] {
  return distinct([...guards.values()].flatMap(({ tests }) => tests));
}

/** Why an export must wait, given this run's outcomes and the nodes whose newest build is withheld. */
export function whyHeld(
  project: Project,
  { upstream, tests }: Guard,
  outcomes: ReadonlyMap<string, Outcome>,
  withheld: ReadonlyMap<string, unknown>,
): string | undefined {
  const ids = [...upstream, ...tests.map((test) => test.uniqueId)];
  const failed = ids.find((id) => isFailure(outcomes.get(id) ?? { status: "success" }));
  const kept = ids.find((id) => withheld.has(id));
  const skipped = ids.find((id) => outcomes.get(id)?.status === "skipped");
  const untested = tests.find((test) => !outcomes.has(test.uniqueId))?.uniqueId;
  const name = (id: string): string => project.nodes.get(id)?.name ?? id;
  if (kept !== undefined) return `the newest build of ${name(kept)} was withheld`;
  if (failed !== undefined) return `${name(failed)} failed`;
  const missed = skipped ?? untested;
  return missed === undefined ? undefined : `${name(missed)} did not run`;
}
