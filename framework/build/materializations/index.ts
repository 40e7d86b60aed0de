import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import type { RelationNode } from "../../manifest/nodes.ts";
import type { Materialization } from "./materialization.ts";
import { table } from "./table.ts";
import { view } from "./view.ts";

type Loaders = Readonly<Record<string, () => Promise<Materialization<never>>>>;

const BUILT_IN: Readonly<Record<RelationNode["resourceType"], Loaders>> = {
  model: {
    view: async () => view,
    table: async () => table,
    incremental: async () => (await import("./incremental/incremental.ts")).incremental,
    materialized_view: async () => (await import("./materialized-view.ts")).materializedView,
  },
  seed: { seed: async () => (await import("./seed/seed.ts")).seed },
  snapshot: { snapshot: async () => (await import("./snapshot/snapshot.ts")).snapshot },
};

/** The built-in materialization that a node names. */
export async function materializationOf(node: RelationNode): Promise<Materialization> {
  const loaders = BUILT_IN[node.resourceType];
  const { materialized } = node.config;
  const load = Object.hasOwn(loaders, materialized) ? loaders[materialized] : undefined;
  if (load !== undefined) return (await load()) as Materialization;
  const names = [...Object.keys(loaders), ...(node.resourceType === "model" ? ["ephemeral"] : [])];
  throw new TsdbtError("project", `There is no materialization '${materialized}' for a ${node.resourceType}.`, {
    location: node.location,
    hint: didYouMean(materialized, names) ?? `Use ${names.join(", ")}, or define it in a {% materialization %} block.`,
  });
}
