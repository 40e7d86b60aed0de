import { shortHash } from "../../database/publish/names.ts";
import { fromPlain } from "../../template/values/plain.ts";
import { toRepr } from "../../template/values/text.ts";
import type { Project } from "../project.ts";

/** The key in the manifest's `metadata.env`, the one place where dbt's schema has room for them. */
export const VAR_HASHES_KEY = "tsdbt_var_hashes";

/** By package, then by var. */
export type VarHashes = Readonly<Record<string, Readonly<Record<string, string>>>>;

/** What lets `state:modified` notice a changed var, without the artifact holding its value. */
export function varHashes({ packages }: Project): VarHashes {
  const hashes = [...packages.values()].map(({ name, vars }) => [
    name,
    Object.fromEntries(Object.entries(vars).map(([key, value]) => [key, shortHash(toRepr(fromPlain(value)))])),
  ]);
  return Object.fromEntries(hashes) as VarHashes;
}
