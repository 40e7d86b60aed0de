import { openFeatures } from "./geojson.ts";
import type { Input } from "./input.ts";
import { isJsonArray, readFeatures, readJsonArray, sampleOf } from "./json-records.ts";
import { openRecords } from "./jsonl.ts";
import type { Table, TableOptions } from "./table.ts";

/** Opens a file that is one JSON value: GeoJSON, or an array of features or of plain records. */
export async function openJson(input: Input, options: TableOptions): Promise<Table> {
  if (!(await isJsonArray(input, options.encoding))) return openFeatures(readFeatures, input, options);
  const [first] = (await sampleOf(readJsonArray(input, options.encoding))).records;
  const hasFeatures = first?.type === "Feature" && "geometry" in first;
  return (hasFeatures ? openFeatures : openRecords)(readJsonArray, input, options);
}
