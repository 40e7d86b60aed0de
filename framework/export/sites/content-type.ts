import { extname } from "node:path";
import { contentType } from "mime-types";

const DATA_TYPES = new Map([
  [".fgb", "application/vnd.flatgeobuf"],
  [".jsonl", "application/x-ndjson"],
  [".parquet", "application/vnd.apache.parquet"],
  [".pbf", "application/x-protobuf"],
  [".pmtiles", "application/vnd.pmtiles"],
]);

export function contentTypeOf(path: string): string {
  const ending = extname(path).toLowerCase();
  return DATA_TYPES.get(ending) ?? (contentType(ending) || "application/octet-stream");
}
