import { ProjectErrors, TsdbtError } from "../errors/error.ts";
import { createInvocation, type Flags, type Invocation } from "../invocation.ts";
import { loadProject } from "../manifest/load-project.ts";
import type { Project } from "../manifest/project.ts";
import { createFolder, type Files, type TestFolder } from "./test-project.ts";

export interface Loading extends TestFolder {
  readonly invocation: Invocation;
  /** As `describeProblem` prints them. */
  readonly warnings: string[];
  readonly load: () => Promise<Project>;
}

/** A project on disk, to load without a database. It gains a `manifest.yml` unless it has a project file. */
export function createLoading(files: Files, flags: Flags = {}, env: TestFolder["env"] = {}): Loading {
  const folder = createFolder("dbt_project.yml" in files ? files : { "manifest.yml": "name: demo\n", ...files }, env);
  const warnings: string[] = [];
  const invocation = createInvocation({
    command: "parse",
    projectDir: folder.dir,
    flags,
    env: folder.env,
    emit: (event) => event.kind === "warning" && warnings.push(describeProblem(event.problem)),
  });
  return { ...folder, invocation, warnings, load: () => loadProject(invocation) };
}

/** `file:line:column message hint`. */
function describeProblem({ location, message, hint }: TsdbtError): string {
  const place = [location?.file, location?.line, location?.column].filter((part) => part !== undefined).join(":");
  return [place, message, hint].filter(Boolean).join(" ");
}

/** The mistakes that `work` fails with, or none. */
export async function mistakesOf(work: () => unknown): Promise<string[]> {
  try {
    await work();
    return [];
  } catch (error) {
    if (error instanceof ProjectErrors) return error.errors.map(describeProblem);
    if (error instanceof TsdbtError) return [describeProblem(error)];
    throw error;
  }
}
