import { MAX_IDENTIFIER_BYTES } from "../../database/quote.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { checkShape } from "../check-shape.ts";
import { readLayer } from "../config/layer.ts";
import type { ConfigTrees } from "../config/tree.ts";
import type { BaseConfig } from "../node-config.ts";
import type { FreshnessLimit, SourceNode } from "../nodes.ts";
import { distinct, isDict, listOf } from "../plain-data.ts";
import type { Dict } from "../project.ts";
import { readColumn } from "../properties/columns.ts";
import type { Entry } from "../properties/entries.ts";
import { renderExtension } from "../properties/extension.ts";
import { freshnessShape, type FreshnessSpec, type Spec, type TableSpec } from "../properties/shapes.ts";
import type { Workspace } from "../settings/workspace.ts";
import { within } from "../yaml.ts";
import { foldRelation } from "./relation.ts";

type SourceSpec = Spec<"sources">;

/** A source table, with the declarations that it was made from. */
export interface SourceTable {
  readonly node: SourceNode;
  readonly source: SourceSpec;
  readonly table: Entry<TableSpec>;
}

/** Reads every source table, enabled or not, and sets `var('sources')`. */
export function readSources(workspace: Workspace, trees: ConfigTrees, entries: Entry<SourceSpec>[]): SourceTable[] {
  const declarations: Record<string, Record<string, Dict>> = {};
  const tables = withOverrides(entries, workspace).flatMap((source) =>
    (source.value.tables ?? []).map((value, index) => {
      const table = { value, locate: within(source.locate, "tables", index), origin: source.origin };
      const { node, declaration } = readTable(workspace, trees, source, table);
      (declarations[node.sourceName] ??= {})[node.name] ??= declaration;
      return { node, source: source.value, table };
    }),
  );
  // A plain dbt project may count on `var('sources', default)` giving its default.
  if (workspace.settings.format === "manifest.yml" || tables.some(({ node }) => node.extract !== undefined)) {
    for (const { vars } of workspace.packages) vars.sources ??= declarations;
  }
  return tables;
}

/** Folds each `overrides: package` entry into the source that it changes. */
function withOverrides(entries: Entry<SourceSpec>[], { problems }: Workspace): Entry<SourceSpec>[] {
  const sources = entries.filter(({ value }) => !value.overrides);
  for (const { value: patch, locate } of entries.filter(({ value }) => value.overrides)) {
    const index = sources.findIndex(
      ({ value, origin }) => value.name === patch.name && origin.pkg.name === patch.overrides,
    );
    const base = sources[index];
    if (base === undefined) {
      const names = sources.map(({ value }) => value.name).filter((name) => name !== patch.name);
      const message = `The package '${patch.overrides}' has no source '${patch.name}' to override.`;
      problems.warn(message, locate(["overrides"]), didYouMean(patch.name, names));
      continue;
    }
    const tables = base.value.tables?.map((table) => ({
      ...table,
      ...patch.tables?.find(({ name }) => name === table.name),
    }));
    sources[index] = { ...base, value: { ...base.value, ...patch, tables } };
  }
  return sources;
}

function readTable(
  { settings, problems }: Workspace,
  trees: ConfigTrees,
  sourceEntry: Entry<SourceSpec>,
  tableEntry: Entry<TableSpec>,
): { node: SourceNode; declaration: Dict } {
  const { value: source, origin } = sourceEntry;
  const { value: table, locate } = tableEntry;
  const { pkg, file } = origin;
  const fqn = [pkg.name, ...file.folders, source.name, table.name];

  // Each setting may stand on the source or the table, beside `config` or inside it. Later ones win.
  const places = [sourceEntry, tableEntry].flatMap((entry) => [
    { value: entry.value as Dict, locate: entry.locate },
    { value: entry.value.config ?? {}, locate: within(entry.locate, "config") },
  ]);
  const freshness = places
    .filter(({ value }) => value.freshness !== undefined)
    .map((place) => {
      const located = { value: place.value.freshness, locate: within(place.locate, "freshness") };
      return checkShape(freshnessShape, located, { problems, unknownKeys: origin.strictness, label: "'freshness'" });
    })
    .reduce((merged, next) => next && { ...merged, ...next }, undefined);
  const loadedAt = places.findLast(({ value }) => "loaded_at_field" in value || "loaded_at_query" in value)?.value;
  const declared = {
    ...source.config,
    ...table.config,
    ...(freshness === undefined ? {} : { freshness }),
    loaded_at_field: loadedAt?.loaded_at_field ?? null,
    loaded_at_query: loadedAt?.loaded_at_query ?? null,
    meta: Object.assign({}, ...places.map(({ value }) => value.meta)) as Dict,
    tags: distinct(places.flatMap(({ value }) => listOf(value.tags).map(String))).sort(),
  };
  const layer = readLayer({ value: declared, locate: within(locate, "config") }, problems, origin.strictness);
  const { loaded_at_field: _field, loaded_at_query: _query, ...withoutLoadedAt } = layer.values;
  const resolved = trees.resolve("source", pkg, fqn, [loadedAt ? layer : { ...layer, values: withoutLoadedAt }]);
  const config = resolved.config as BaseConfig;
  const [loadedAtField, loadedAtQuery] = [config.loaded_at_field, config.loaded_at_query] as (string | null)[];
  if (loadedAtField && loadedAtQuery) problems.error("Give loaded_at_field or loaded_at_query, not both.", locate([]));

  const quoting = { database: null, schema: null, identifier: null, column: null, ...source.quoting, ...table.quoting };
  const relation = foldRelation({
    database: source.database ?? settings.target.database,
    schema: source.schema ?? source.name,
    identifier: table.identifier ?? table.name,
    quoting: {
      database: quoting.database ?? true,
      schema: quoting.schema ?? true,
      identifier: quoting.identifier ?? true,
    },
  });
  const extractAt = within(locate, "extract");
  const extract = table.extract && renderExtension({ value: table.extract, locate: extractAt }, origin.scope, problems);
  for (const name of extract ? [relation.schema, relation.identifier] : []) {
    if (Buffer.byteLength(name) <= MAX_IDENTIFIER_BYTES) continue;
    problems.error(
      `'${name}' is longer than Postgres's ${MAX_IDENTIFIER_BYTES} bytes.`,
      locate(["name"]),
      "Shorten it.",
    );
  }

  const node: SourceNode = {
    resourceType: "source",
    uniqueId: `source.${pkg.name}.${source.name}.${table.name}`,
    name: table.name,
    sourceName: source.name,
    packageName: pkg.name,
    fqn,
    path: file.originalFilePath,
    originalFilePath: file.originalFilePath,
    location: locate(["name"]),
    description: table.description ?? "",
    tags: distinct(config.tags),
    dependsOn: [],
    config,
    unrenderedConfig: resolved.unrendered,
    relation,
    columns: table.columns?.map(readColumn) ?? [],
    meta: config.meta,
    loadedAtField: loadedAtField ?? undefined,
    loadedAtQuery: loadedAtQuery ?? undefined,
    freshness: readFreshness(config.freshness as FreshnessSpec),
    extract: extract
      ? {
          get settings() {
            return extract.complete();
          },
          locate: extractAt,
        }
      : undefined,
    properties: {
      source_description: source.description ?? "",
      loader: source.loader ?? "",
      quoting,
      external: table.external ?? null,
      source_meta: { ...source.meta, ...(isDict(source.config?.meta) ? source.config.meta : {}) },
    },
  };
  const { schema, identifier } = relation;
  return { node, declaration: { ...table, schema, identifier, meta: config.meta, extract: extract?.partial } };
}

function readFreshness(spec: FreshnessSpec): SourceNode["freshness"] {
  const [warnAfter, errorAfter] = [spec?.warn_after, spec?.error_after].map((limit): FreshnessLimit | undefined =>
    typeof limit?.count === "number" && limit.period ? { count: limit.count, period: limit.period } : undefined,
  );
  return warnAfter || errorAfter ? { warnAfter, errorAfter, filter: spec?.filter ?? undefined } : undefined;
}
