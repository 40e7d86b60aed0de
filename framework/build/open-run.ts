import type { Connection, Database } from "../database/connection.ts";
import { quoteRelation } from "../database/quote.ts";
import type { State } from "../database/state/open-state.ts";
import { storedRelation } from "../database/stored-name.ts";
import { readUnacceptedDrift } from "../extract/unaccepted-drift.ts";
import { buildGraph } from "../graph/graph.ts";
import { selectNodes, type SelectOptions } from "../graph/select.ts";
import type { Invocation } from "../invocation.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import { createRenderer } from "../template/create-renderer.ts";
import { checkUnheededMacros } from "../template/macros/unheeded.ts";
import { chooseDeferred } from "./defer.ts";
import { readRecords } from "./ledger.ts";
import { Prover } from "./proofs/prover.ts";
import { accumulates } from "./relation/claim.ts";
import type { Run } from "./run.ts";
import { isBuilt } from "./steps.ts";

export type RunCommand = "build" | "run" | "test" | "seed" | "snapshot";

const TYPES_RUN: Readonly<Record<RunCommand, readonly string[]>> = {
  build: ["model", "seed", "snapshot", "test", "unit_test"],
  run: ["model"],
  test: ["test", "unit_test"],
  seed: ["seed"],
  snapshot: ["snapshot"],
};

export function isRunCommand(command: unknown): command is RunCommand {
  return typeof command === "string" && Object.hasOwn(TYPES_RUN, command);
}

/** The nodes that a command runs for a selection. */
export async function selectRunnable(
  project: Project,
  invocation: Invocation,
  command: RunCommand,
  selection: SelectOptions,
): Promise<ProjectNode[]> {
  const types = TYPES_RUN[command];
  const asked = selection.resourceTypes?.length ? selection.resourceTypes : types;
  const ids = await selectNodes(project, buildGraph(project), invocation, { ...selection, resourceTypes: asked });
  return [...project.nodes.values()].filter(
    (node) =>
      ids.has(node.uniqueId) && types.includes(node.resourceType) && (node.resourceType !== "model" || isBuilt(node)),
  );
}

export interface RunParts {
  readonly project: Project;
  readonly invocation: Invocation;
  readonly database: Database;
  readonly state: State | undefined;
  readonly selected: readonly ProjectNode[];
  readonly report: Run["report"];
}

/** Reads what earlier runs recorded, and sets up what this one's nodes share. */
export async function openRun(connection: Connection, { selected, report, ...parts }: RunParts): Promise<Run> {
  const { project, invocation, state } = parts;
  const ids = new Set(selected.map((node) => node.uniqueId));
  const records = await readRecords(connection, state);
  const { force, fullRefresh } = invocation.flags;
  const remade = selected.filter(isBuilt).filter((node) => !accumulates(node));
  checkUnheededMacros(project, invocation, selected);
  const pending = new Set(remade.map((node) => quoteRelation(storedRelation(node.relation))));
  return {
    ...parts,
    records,
    drift: await readUnacceptedDrift(connection, state, project.sources),
    renderer: createRenderer(project, invocation, ids),
    prover: new Prover(records.proofs),
    skipsOnProof: !force && !fullRefresh && invocation.command !== "test" && invocation.command !== "snapshot",
    deferred: await chooseDeferred(project, invocation, ids, connection),
    testProofs: new Map(),
    willRebuild: (relation) => pending.has(quoteRelation(relation)),
    report(node, verdict, durationMs) {
      if (isBuilt(node)) pending.delete(quoteRelation(storedRelation(node.relation)));
      report(node, verdict, durationMs);
    },
  };
}
