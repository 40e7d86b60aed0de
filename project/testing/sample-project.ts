// For tests: a copy of the root project, with a database of its own, that can reach only the sample publishers.
import { expect } from "vitest";
import { createInvocation, type Environment } from "../../framework/invocation.ts";
import { loadSources } from "../../framework/manifest/load-sources.ts";
import { cleanUpLater, createProject, type TestProject } from "../../framework/testing/index.ts";
import { copyRootProject } from "../root-project.ts";
import { serveSamples, type Samples } from "../samples/serve.ts";

/** The URLs that a project would extract from. */
export async function addresses(projectDir: string, env: Environment): Promise<string[]> {
  const { sources } = await loadSources(createInvocation({ command: "test", projectDir, env }));
  return sources.map((source) => source.extract?.settings.url).filter((url) => typeof url === "string");
}

export async function expectOnlyLoopback(projectDir: string, env: Environment): Promise<void> {
  expect((await addresses(projectDir, env)).filter((url) => !url.startsWith("http://127.0.0.1:"))).toEqual([]);
}

export interface SampleProject extends TestProject {
  readonly samples: Samples;
  /** Runs a command that must exit with 0, and gives its output. */
  succeed(...args: string[]): Promise<string>;
}

export async function sampleProject(...publishers: Parameters<typeof serveSamples>): Promise<SampleProject> {
  const samples = await serveSamples(...publishers);
  cleanUpLater(() => samples.close());
  const project = await createProject({}, { env: samples.env });
  copyRootProject(project.dir);
  await expectOnlyLoopback(project.dir, project.env);
  async function succeed(...args: string[]): Promise<string> {
    const { code, output } = await project.run(...args);
    expect(code, output).toBe(0);
    return output;
  }
  return { ...project, samples, succeed };
}
