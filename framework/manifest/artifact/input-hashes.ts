import { shortHash } from "../../database/publish/names.ts";
import { isSecretName } from "../../errors/secrets.ts";
import type { Environment } from "../../invocation.ts";
import { fromPlain } from "../../template/values/plain.ts";
import { toRepr } from "../../template/values/text.ts";
import type { ProjectNode } from "../nodes.ts";
import type { Project } from "../project.ts";
import { withoutBigInts } from "./node-dict.ts";

/** Keys in the manifest's `metadata.env`, the one place where dbt's schema has room for them. */
export const VAR_HASHES_KEY = "tsdbt_var_hashes";
export const ENV_HASHES_KEY = "tsdbt_env_hashes";

const ENV_VAR_CALL = /\benv_var\s*\(\s*\\?['"](\w+)/g;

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

/** The templates that a node holds itself: its SQL, and its config, hooks and arguments as JSON. */
export function ownTexts(node: ProjectNode): string[] {
  const { unrenderedConfig, config } = node;
  const settings = [
    unrenderedConfig,
    config["pre-hook"],
    config["post-hook"],
    node.resourceType === "test" && node.generic?.arguments,
  ];
  // A relation's name differs between environments by design.
  const isLeftOut = (key: string): boolean => key === "location" || key === "schema" || key === "database";
  const json = JSON.stringify(settings, (key, value) => (isLeftOut(key) ? undefined : withoutBigInts(key, value)));
  return ["rawCode" in node ? node.rawCode : "", json.replace(/\\[nrt]/g, " ")];
}

export function envVarsIn(text: string): string[] {
  return text.includes("env_var") ? Array.from(text.matchAll(ENV_VAR_CALL), ([, name = ""]) => name) : [];
}

/** Likewise for the environment variables that templates name. A secret is left out, since its hash could be guessed. */
export function envHashes({ nodes, macroFiles, packages }: Project, env: Environment): Record<string, string> {
  const texts = [
    ...[...nodes.values()].flatMap(ownTexts),
    ...macroFiles.map(({ source }) => source),
    ...[...packages.values()].map(({ vars }) => toRepr(fromPlain(vars))),
  ];
  const names = texts.flatMap(envVarsIn).filter((name) => !isSecretName(name) && !name.startsWith("DBT_ENV_SECRET"));
  return Object.fromEntries(names.map((name) => [name, env[name] === undefined ? "" : shortHash(env[name])]));
}
