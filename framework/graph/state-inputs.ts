import type { Environment, Invocation } from "../invocation.ts";
import {
  ENV_HASHES_KEY,
  envHashes,
  envVarsIn,
  ownTexts,
  VAR_HASHES_KEY,
  varHashes,
  type VarHashes,
} from "../manifest/artifact/input-hashes.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import { addTo, valueAt } from "../manifest/plain-data.ts";
import type { Project } from "../manifest/project.ts";
import { fromPlain } from "../template/values/plain.ts";
import { toText } from "../template/values/text.ts";
import type { PreviousManifest } from "./state.ts";

export interface ChangedInputs {
  readonly callsChangedMacro: (node: ProjectNode) => boolean;
  readonly readsChangedVar: (node: ProjectNode) => boolean;
}

const VAR_CALL = /\bvar(?:\.has_var)?\s*\(\s*(?:\\?['"]([^'"\\]*)\\?['"]\s*[,)])?/g;
const CALLED_NAME = /(\w+)\s*\(|dispatch\s*\(\s*(?:macro_name\s*=\s*)?\\?['"](\w+)/g;

/**
 * Finds the nodes that a changed macro, var or environment variable can reach. It goes by the templates' text rather than by what ran
 * while parsing, which misses whatever stands under `{% if execute %}` or `{% if is_incremental() %}`.
 */
export function changedInputs(
  project: Project,
  previous: PreviousManifest,
  { secrets, env, emit }: Invocation,
): ChangedInputs {
  const macros = project.macros();
  const textsByName = new Map<string, string[]>();
  const changedNames = new Set<string>();
  for (const id of new Set([...Object.keys(macros), ...Object.keys(previous.macros)])) {
    const [now, before] = [macros[id], previous.macros[id]];
    // dbt's manifest also lists its own macros.
    if (now === undefined && /^macro\.dbt(_postgres)?\./.test(id)) continue;
    const name = String((now ?? before)?.name).replace(
      /^(default|postgres)__|(?<=^materialization_.*)_(default|postgres)$/,
      "",
    );
    if (now !== undefined) addTo(textsByName, name, now.macro_sql);
    // dbt keeps some of the space around a macro.
    const oldText = String(before?.macro_sql).trim();
    if (now === undefined || ![now.macro_sql, secrets.redact(now.macro_sql)].includes(oldText)) changedNames.add(name);
  }

  const namesInText = new Map<string, string[]>();
  const namesIn = (text: string): string[] => {
    const names =
      namesInText.get(text) ?? Array.from(text.matchAll(CALLED_NAME), (match) => match[1] ?? match[2] ?? "");
    namesInText.set(text, names);
    return names;
  };
  /** The node's own templates and those of every macro that they can call, with the names of those macros. */
  const reachOf = (node: ProjectNode): { texts: string[]; names: Set<string> } => {
    const texts = ownTexts(node);
    const names = new Set([...texts.flatMap(namesIn), `materialization_${String(node.config.materialized)}`]);
    if (typeof node.config.incremental_strategy === "string")
      names.add(`get_incremental_${node.config.incremental_strategy}_sql`);
    for (const name of names) {
      for (const text of textsByName.get(name) ?? []) {
        texts.push(text);
        for (const called of namesIn(text)) names.add(called);
      }
    }
    return { texts, names };
  };

  if (valueAt(previous.metadata, ["env", VAR_HASHES_KEY]) === undefined) {
    emit({ kind: "log", level: "info", message: "dbt wrote that manifest, so changed vars cannot be noticed." });
  }
  const changedEnv = changedEnvOf(project, previous, env);
  const readsChangedEnv = (text: string): boolean => envVarsIn(text).some((name) => changedEnv.has(name));
  const changedVars = changedVarsOf(project, previous, readsChangedEnv);
  return {
    callsChangedMacro: (node) =>
      changedNames.size > 0 && [...reachOf(node).names].some((name) => changedNames.has(name)),
    readsChangedVar: (node) => {
      const changed = changedVars.get(node.packageName) ?? new Set();
      if (changed.size + changedEnv.size === 0) return false;
      return reachOf(node).texts.some((text) => readsAny(text, changed) || readsChangedEnv(text));
    },
  };
}

/** Empty against a manifest that does not record them. */
function changedEnvOf(project: Project, { metadata }: PreviousManifest, env: Environment): Set<string> {
  const recorded = valueAt(metadata, ["env", ENV_HASHES_KEY]);
  if (typeof recorded !== "string") return new Set();
  const before = JSON.parse(recorded) as Record<string, string>;
  const now = Object.entries(envHashes(project, env));
  return new Set(now.filter(([name, hash]) => (before[name] ?? hash) !== hash).map(([name]) => name));
}

/** A var whose name is computed could be any of them. */
function readsAny(text: string, names: ReadonlySet<string>): boolean {
  return names.size > 0 && [...text.matchAll(VAR_CALL)].some(([, name]) => name === undefined || names.has(name));
}

/** By package. Empty against a manifest that dbt wrote, which does not record vars. */
function changedVarsOf(
  project: Project,
  { metadata }: PreviousManifest,
  readsChangedEnv: (text: string) => boolean,
): Map<string, Set<string>> {
  const changes = new Map<string, Set<string>>();
  const recorded = valueAt(metadata, ["env", VAR_HASHES_KEY]);
  if (typeof recorded !== "string") return changes;
  const [before, now] = [JSON.parse(recorded) as VarHashes, varHashes(project)];
  for (const { name, vars } of project.packages.values()) {
    const changed = new Set(
      Object.keys({ ...before[name], ...vars }).filter(
        (key) => before[name]?.[key] !== now[name]?.[key] || readsChangedEnv(toText(fromPlain(vars[key]))),
      ),
    );
    // A var's value may read other vars.
    for (let count = 0; count < changed.size;) {
      count = changed.size;
      for (const [key, value] of Object.entries(vars))
        if (readsAny(toText(fromPlain(value)), changed)) changed.add(key);
    }
    changes.set(name, changed);
  }
  return changes;
}
