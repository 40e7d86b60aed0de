import type { Secrets } from "../../errors/secrets.ts";
import { mapLeaves } from "../plain-data.ts";
import { withoutBigInts } from "./node-dict.ts";

/**
 * Keys that hold names and fixed words. A short password such as `test` also occurs in these by chance,
 * and hiding it there would break the artifact while hiding nothing.
 */
const STRUCTURAL_KEYS = new Set(
  `access alias attached_node checksum database depends_on file_key_name format fqn identifier language name
   on_configuration_change on_schema_change original_file_path package_name patch_path path refs relation_name
   resource_type schema severity source_name sources type unique_id`.split(/\s+/),
);

/** One entry of `manifest.json` as JSON, without secrets. */
export function entryToJson(entry: unknown, secrets: Secrets): string {
  let json: string;
  try {
    json = JSON.stringify(entry);
  } catch {
    // A replacer triples the time, so it is kept for the rare entry that needs one.
    json = JSON.stringify(entry, withoutBigInts);
  }
  if (secrets.redact(json) === json) return json;
  const hide = (leaf: unknown): unknown => (typeof leaf === "string" ? secrets.redact(leaf) : leaf);
  const isUserData = (path: readonly PropertyKey[]): boolean => path.includes("meta") || path.includes("kwargs");
  return JSON.stringify(
    mapLeaves(JSON.parse(json), hide, (key, path) => STRUCTURAL_KEYS.has(key) && !isUserData(path)),
  );
}
