import { expect, test } from "vitest";
import { createFolder } from "../testing/index.ts";

const FILES = { "models/a.sql": "{% do exceptions.warn('careful') %} select 1" };

test.each([
  ["{error: all}", 2, true],
  ["{include: [JinjaLogWarning]}", 2, true],
  ["{error: '*', warn: [JinjaLogWarning]}", 0, true],
  ["{error: [NothingToDo]}", 0, true],
  ["{error: all, silence: [JinjaLogWarning]}", 0, false],
  ["{errors: all}", 2, false],
])("the warning options %s exit %i from the command line and the project file", async (options, code, isShown) => {
  const given = createFolder({ ...FILES, "manifest.yml": "name: demo" });
  const inFile = createFolder({ ...FILES, "manifest.yml": `name: demo\nflags: {warn_error_options: ${options}}` });
  for (const result of [
    await given.runInProcess("parse", "--warn-error-options", options),
    await inFile.runInProcess("parse"),
  ]) {
    expect([result.code, result.output.includes("careful")]).toEqual([code, isShown]);
  }
});

test("the command line overrules the project's warn_error", async () => {
  const folder = createFolder({ ...FILES, "manifest.yml": "name: demo\nflags: {warn_error: true}" });
  expect((await folder.runInProcess("parse")).code).toBe(2);
  expect((await folder.runInProcess("parse", "--no-warn-error")).code).toBe(0);
});
