import { expect, test } from "vitest";
import { createPipelineFixture } from "../testing/pipeline-fixture.ts";

test("history lists each run once, newest first, and shows one with its loads and failures", async () => {
  const project = await createPipelineFixture();
  const history = async (...args) => (await project.runInProcess("history", ...args)).stdout;
  const runs = async (...args) => (await history("--output", "json", ...args)).trim().split("\n").map(JSON.parse);
  expect(await history()).toBe("No runs to show.\n");
  await project.runInProcess("extract");
  await project.runInProcess("build");
  project.publish("lots");
  await project.runInProcess("extract", "--select", "source:city.lots");
  project.publish("racks", 4);
  await project.runInProcess("pipeline");

  const all = await runs();
  expect(all).toMatchObject([
    { command: "pipeline", status: "error", counts: { error: 1, skipped: 4, success: 4, pass: 1 } },
    { command: "extract", status: "error", failures: [{ node_id: "source.demo.city.lots" }] },
    { command: "build", status: "success", counts: { success: 2, pass: 2 }, loads: [] },
    { command: "extract", status: "success", counts: { success: 2 } },
  ]);
  const ids = async (...args) => (await runs(...args)).map(({ id }) => all.findIndex((run) => run.id === id));
  expect(await ids("--limit", "1")).toEqual([0]);
  expect(await ids("--failed")).toEqual([0, 1]);
  expect(await ids("--source", "city.racks")).toEqual([0, 3]);

  expect(await history()).toMatch(/pipeline \| error .* 4 succeeded, 1 passed, 1 failed, 4 skipped/);
  const details = await history(all[0].id.slice(0, 8));
  expect(details).toMatch(/city\.racks +\| success \| full +\| 4 /);
  expect(details).toMatch(/source\.demo\.city\.lots: .*lots-0001/);
  expect((await project.runInProcess("history", "nothing")).code).toBe(2);
});
