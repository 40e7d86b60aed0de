import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createFolder } from "../testing/index.ts";
import { runInProcess } from "../testing/test-command.ts";
import type { CommandDefinition } from "./command.ts";
import { FULL_REFRESH, RESOURCE_TYPE_FLAGS, SELECTION_FLAGS } from "./flags.ts";

const echo: CommandDefinition = {
  name: "group echo",
  summary: "print what it was given",
  flags: [...SELECTION_FLAGS, ...RESOURCE_TYPE_FLAGS, FULL_REFRESH],
  run: async ({ invocation, print }) => print(JSON.stringify({ ...invocation.flags, dir: invocation.projectDir })),
};

function setUp() {
  const { dir } = createFolder({ "manifest.yml": "name: demo", "models/staging/a.sql": "" });
  const run = (line: string, env = {}, cwd = dir) => runInProcess(line.split(" "), cwd, env, [echo]);
  const flagsOf = async (...given: Parameters<typeof run>) => JSON.parse((await run(...given)).stdout);
  return { dir, run, flagsOf };
}

describe("flags", () => {
  test.for([
    ["group echo -s a b+ --exclude c -s d", { select: ["a", "b+", "d"], exclude: ["c"] }],
    [
      "group echo --models a -m b -t prod -fx",
      { select: ["a", "b"], target: "prod", fullRefresh: true, failFast: true },
    ],
    ["--target group --warn-error group -q echo --threads=3", { target: "group", warnError: true, threads: 3 }],
    ["--no-partial-parse --no-use-colors --printer-width 80 group echo --no-version-check", { useColors: false }],
    ["group echo --resource-types model seed --no-defer", { resourceType: ["model", "seed"], defer: false }],
  ] as const)("%s", async ([line, expected]) => {
    expect(await setUp().flagsOf(line)).toMatchObject(expected);
  });

  test("come from DBT_ variables, which the command line overrides", async () => {
    const env = { DBT_TARGET: "ci", DBT_DEFER: "False", DBT_FAIL_FAST: "1", DBT_FULL_REFRESH: "true", DBT_STATE: "" };
    const flags = await setUp().flagsOf("group echo --no-fail-fast", { ...env, DBT_RESOURCE_TYPES: "model seed" });
    expect(flags).toMatchObject({ target: "ci", defer: false, failFast: false, fullRefresh: true });
    expect([flags.resourceType, flags.state]).toEqual([["model", "seed"], undefined]);
  });

  test.for([
    ["group echo --selct a", {}, "--select"],
    ["grup", {}, "Did you mean group?"],
    ["group echo --threads 0", {}, "1 or more"],
    ["group echo", { DBT_DEFER: "maybe" }, "DBT_DEFER is 'maybe'"],
    ["group echo --project-dir models", {}, "There is no manifest.yml"],
  ] as const)("%s is bad usage", async ([line, env, message]) => {
    expect(await setUp().run(line, env)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

test("finds the project from a folder inside it, and takes --profiles-dir from where it was typed", async () => {
  const { dir, flagsOf } = setUp();
  const flags = await flagsOf("group echo --profiles-dir ..", {}, join(dir, "models/staging"));
  expect(flags).toMatchObject({ dir, profilesDir: join(dir, "models") });
});

test("the built command shows help and its version outside a project", async () => {
  const folder = createFolder();
  expect(await folder.run("--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("init") });
  expect(await folder.run("-v")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) });
});
