import type { Block, SourceType } from "../source.ts";

/** By `type:`. Each is loaded on first use, as in `name: async () => (await import("./name.ts")).name`. */
export const SOURCE_TYPES: Readonly<Record<string, (block: Block) => Promise<SourceType>>> = {
  arcgis: async () => (await import("./arcgis/arcgis.ts")).arcgis,
  census: async () => (await import("./census/census.ts")).census,
  file: async () => (await import("./file/file.ts")).file,
  osm: async () => (await import("./osm.ts")).osm,
  tiger: async () => (await import("./tiger/tiger.ts")).tiger,
  custom: async (block) => (await import("./custom/custom.ts")).custom(block),
  socrata: async () => (await import("./socrata/socrata.ts")).socrata,
};
