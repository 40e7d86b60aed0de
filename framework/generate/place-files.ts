import { dirname, join, relative, sep } from "node:path";
import { fileFinder, readText, type FoundFile } from "../manifest/files.ts";
import type { SourcesProject } from "../manifest/project.ts";
import { parseYaml } from "../manifest/yaml.ts";

/** Where a model's files are, or should go. Relative to the project folder. */
export interface ModelPlaces {
  readonly sql: string;
  readonly yaml: string;
  /** The YAML is in a file of the user's own, with a name of its own. */
  readonly isDescribedElsewhere: boolean;
}

/** Finds models wherever the user has moved them. */
export function modelPlacer(project: SourcesProject): (name: string, sourceFile: string) => ModelPlaces {
  const roots = project.modelDirs.map((dir) => relative(project.dir, dir) || ".");
  const files = fileFinder(project.dir)(roots);
  const models = files.filter((file) => file.extension === ".sql");
  const properties = files.filter((file) => file.extension === ".yml" || file.extension === ".yaml");

  function describes(file: FoundFile, name: string): boolean {
    const text = readText(project.dir, file.originalFilePath);
    if (!text.includes(name)) return false;
    const { value } = parseYaml(text, file.originalFilePath, { onDuplicateKey: () => {} });
    const entries = (value as { models?: unknown } | null)?.models;
    return Array.isArray(entries) && entries.some((entry: { name?: unknown } | null) => entry?.name === name);
  }

  /** A new model joins the others of its source, if they all stand in one folder, or else its source's own file. */
  function folderFor(name: string, sourceFile: string): string {
    const prefix = name.slice(0, name.indexOf("__") + 2) || name;
    const siblings = models.filter((file) => file.stem.startsWith(prefix));
    const [folder, another] = new Set(siblings.map((file) => dirname(file.originalFilePath)));
    if (folder !== undefined && another === undefined) return folder;
    const staging = join(roots[0] ?? "models", "staging");
    return sourceFile.startsWith(staging + sep) ? dirname(sourceFile) : staging;
  }

  return (name, sourceFile) => {
    const sql =
      models.find((file) => file.stem === name)?.originalFilePath ?? join(folderFor(name, sourceFile), `${name}.sql`);
    const found = properties.find((file) => file.stem === name) ?? properties.find((file) => describes(file, name));
    const yaml = found?.originalFilePath ?? join(dirname(sql), `${name}.yml`);
    return { sql, yaml, isDescribedElsewhere: found !== undefined && found.stem !== name };
  };
}
