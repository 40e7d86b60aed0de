import { expect, test } from "vitest";
import { createProject } from "../../testing/index.ts";

test("shows the target and the server, and no password", async () => {
  const project = await createProject({}, { postgis: true });
  project.env.DATABASE_URL = project.url.replace("@", ":hunter2@");
  const { code, output } = await project.runInProcess("debug");
  expect(code).toBe(0);
  expect(output).toMatch(/from DATABASE_URL.*Using database.*PostGIS +3\S+, enabled.*All checks passed/s);
  expect(output).not.toContain("hunter2");
});

test("fails for a role that may not build in the target's schema", async () => {
  const project = await createProject();
  project.env.DATABASE_URL = (await project.createRole()).url;
  await project.query("revoke create on schema public from public");
  expect(await project.runInProcess("debug")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("may not create"),
  });
});
