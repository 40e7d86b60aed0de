import { TsdbtError } from "../../errors/error.ts";
import type { Invocation } from "../../invocation.ts";
import { TEMPLATE_YAML_SCHEMA } from "../../template/stdlib/yaml.ts";
import type { Dict } from "../project.ts";
import { parseYaml } from "../yaml.ts";
import type { ProjectFile } from "./project-file.ts";

/** Vars reach templates as they are written, so their dates, number keys and key order are kept. */
function readExactly(text: string): unknown {
  return parseYaml(text, "", { schema: TEMPLATE_YAML_SCHEMA, onDuplicateKey: () => {} }).value;
}

function topLevelOf(mapping: unknown): Dict {
  return mapping instanceof Map ? Object.fromEntries(mapping) : {};
}

export function readCommandLineVars({ flags }: Invocation): Dict {
  const hint = `Write a YAML mapping with a space after each colon: --vars '{start: 2024-01-01, limit: 10}'`;
  let vars: unknown;
  try {
    vars = readExactly(flags.vars ?? "{}");
  } catch (error) {
    if (!(error instanceof TsdbtError)) throw error;
    throw new TsdbtError("usage", "--vars is not valid YAML.", { hint, details: [error.message] });
  }
  if (vars instanceof Map) return topLevelOf(vars);
  throw new TsdbtError("usage", "--vars must be a mapping.", { hint });
}

/** Gives the vars that a project file sets for a package: its general ones, under those in the package's name. */
export function readProjectVars(file: ProjectFile): (packageName: string) => Dict {
  const vars = file.value.vars === undefined ? {} : topLevelOf(topLevelOf(readExactly(file.text)).vars);
  return (packageName) => ({ ...vars, ...topLevelOf(vars[packageName]) });
}
