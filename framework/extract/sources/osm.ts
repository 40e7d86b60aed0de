import * as z from "zod";
import { ELEMENTS } from "../formats/osm/block.ts";
import { openOsmTable } from "../formats/osm/osm-table.ts";
import { readHeader } from "../formats/osm/pbf-file.ts";
import type { TagFilter } from "../formats/osm/tags.ts";
import type { Table } from "../formats/table.ts";
import type { Source, SourceContext, SourceType } from "../source.ts";
import { originOf, placeSettings } from "./file/place.ts";
import { readResumably } from "./file/resumable.ts";

// YAML reads a bare yes or no as a boolean, and both are common values in OpenStreetMap.
const value = z.union([z.string(), z.number().transform(String), z.boolean().transform((is) => (is ? "yes" : "no"))]);

const settings = placeSettings.extend({
  element: z.enum(ELEMENTS),
  tags: z.record(z.string(), z.union([value, z.array(value).min(1), z.null()])).optional(),
  closed_ways: z.enum(["auto", "line", "area"]).default("auto"),
});

type Settings = z.infer<typeof settings>;

export const osm: SourceType<Settings> = { settings, open: openOsm };

function openOsm(given: Settings, context: SourceContext): Source {
  const origin = originOf(given, context);
  let table: Table;
  return {
    async version(previous) {
      const version = await origin.version(previous);
      if (version.tag === previous?.tag) return previous;
      const { replicatedAt } = await readHeader((await origin.open())!);
      return { ...version, editedAt: replicatedAt ?? version.editedAt };
    },
    async describe() {
      table = await openOsmTable((await origin.open())!, {
        element: given.element,
        filter: filterOf(given.tags ?? {}),
        closedWays: given.closed_ways,
        warn: (message) => context.warn(message),
      });
      return table.description;
    },
    read: (request) => readResumably(table, request),
    close: () => origin.close(),
  };
}

function filterOf(tags: NonNullable<Settings["tags"]>): TagFilter | undefined {
  const entries = Object.entries(tags).map(([key, accepted]) => {
    const values = new Set([accepted ?? "*"].flat());
    return [key, values.has("*") ? undefined : values] as const;
  });
  return entries.length > 0 ? new Map(entries) : undefined;
}
