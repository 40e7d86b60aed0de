import { ensureSchema } from "../database/catalog.ts";
import type { Connection } from "../database/connection.ts";
import { sweepLeftovers } from "../database/publish/leftovers.ts";
import { DRAFT_SUFFIX, draftOf, nameBeforeAside } from "../database/publish/names.ts";
import { quoteRelation, type RelationName } from "../database/quote.ts";
import { storedRelation } from "../database/stored-name.ts";
import { TsdbtError } from "../errors/error.ts";
import type { ProjectNode, RelationNode } from "../manifest/nodes.ts";
import type { Run } from "./run.ts";
import { isBuilt } from "./steps.ts";

export function schemasOf(nodes: readonly RelationNode[]): string[] {
  return [...new Set(nodes.map((node) => storedRelation(node.relation).schema))];
}

export async function createSchemas(connection: Connection, nodes: readonly RelationNode[]): Promise<void> {
  for (const schema of schemasOf(nodes)) await ensureSchema(connection, schema);
}

/** Clears what killed runs left in the project's schemas, and the previous versions that this run has moved on from. */
export async function sweep(run: Run, connection: Connection): Promise<void> {
  const nodes = [...run.project.nodes.values()].filter(isBuilt);
  function targetOf(draft: RelationName): RelationName | undefined {
    const named = { schema: draft.schema, identifier: draft.identifier.slice(0, -DRAFT_SUFFIX.length) };
    const known = nodes
      .map((node) => storedRelation(node.relation))
      .find((target) => quoteRelation(draftOf(target)) === quoteRelation(draft));
    // A model may have been deleted since. Anything else may be an extract that will resume.
    return known ?? (run.records.builders.has(quoteRelation(named)) ? named : undefined);
  }
  for (const { relation, readers } of await sweepLeftovers(connection, schemasOf(nodes), targetOf)) {
    if (readers.length === 0) continue;
    const current = quoteRelation({ ...relation, identifier: nameBeforeAside(relation.identifier) });
    const problem = new TsdbtError(
      "database",
      `The previous version of ${current} is kept for ${readers.map(quoteRelation).join(", ")}, which cannot read the new one.`,
      {
        hint: "Those still show the old rows. Once they are built again or dropped, the previous version goes.",
      },
    );
    run.invocation.emit({ kind: "warning", problem });
  }
}

/** Tests that pass on the published rows would otherwise hide that newer rows failed. */
export function warnOfWithheld(run: Run, selected: readonly ProjectNode[]): void {
  const tested = new Set(selected.flatMap((node) => node.dependsOn));
  for (const [id, { at, tests }] of run.records.withheld) {
    const node = run.project.nodes.get(id);
    if (node === undefined || !tested.has(id)) continue;
    const problem = new TsdbtError(
      "data",
      `The newest build of ${node.name} (${at}) was withheld, so these tests see the version before it.`,
      {
        details: tests.map(
          ({ name, storedIn }) =>
            `${name} did not pass${storedIn ? `; its rows are in ${quoteRelation(storedIn)}` : ""}`,
        ),
        hint: `Fix the cause, then run: tsdbt build --select ${node.name}`,
      },
    );
    run.invocation.emit({ kind: "warning", problem });
  }
}
