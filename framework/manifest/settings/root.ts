import { resolve } from "node:path";
import type { Invocation } from "../../invocation.ts";
import { Problems } from "../problems.ts";
import type { Dict } from "../project.ts";
import type { YamlScope } from "../render-yaml.ts";
import { readProjectFile, type ProjectFile, type ProjectSpec } from "./project-file.ts";
import { readCommandLineVars, readProjectVars } from "./vars.ts";

/** The root project's file, before anything in it is rendered. */
export interface Root {
  readonly file: ProjectFile;
  readonly problems: Problems;
  /** What Jinja in that file sees, apart from the target. */
  readonly scope: YamlScope;
  /** The vars that the root project and the command line set for a package. */
  readonly varsFor: (packageName: string) => Dict;
  readonly commandLineVars: Dict;
}

export function readRoot(invocation: Invocation): Root {
  const problems = new Problems(invocation);
  const commandLineVars = readCommandLineVars(invocation);
  const file = readProjectFile(invocation.projectDir, invocation.projectDir, problems);
  const projectVars = readProjectVars(file);
  const varsFor = (packageName: string): Dict => ({ ...projectVars(packageName), ...commandLineVars });
  // In dbt_project.yml, var() does not see that file's own vars.
  const vars = file.format === "manifest.yml" ? varsFor(String(file.value.name)) : commandLineVars;
  return { file, problems, scope: { invocation, vars }, varsFor, commandLineVars };
}

export function targetDirOf(spec: ProjectSpec, { projectDir, flags }: Invocation): string {
  return resolve(projectDir, flags.targetPath ?? spec["target-path"] ?? "target");
}
