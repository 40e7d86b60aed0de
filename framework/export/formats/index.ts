import type { ExportFormat } from "../../manifest/nodes.ts";
import type { Writer } from "../job.ts";

const WRITERS: Readonly<Record<ExportFormat, () => Promise<Writer>>> = {
  parquet: async () => (await import("./parquet.ts")).writeParquet,
  csv: async () => (await import("./csv.ts")).writeCsv,
  json: async () => (await import("./json.ts")).writeJson,
  jsonl: async () => (await import("./json.ts")).writeJsonLines,
  geojson: async () => (await import("./json.ts")).writeGeoJson,
  flatgeobuf: async () => (await import("./flatgeobuf.ts")).writeFlatGeobuf,
  tiles: async () => (await import("./tile-folder.ts")).writeTileFolder,
  pmtiles: async () => (await import("./pmtiles.ts")).writePmTiles,
};

export function writerOf(format: ExportFormat): Promise<Writer> {
  return WRITERS[format]();
}
