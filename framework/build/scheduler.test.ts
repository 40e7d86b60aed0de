import fc from "fast-check";
import { expect, test } from "vitest";
import { schedule, type Step } from "./scheduler.ts";

function graph(parents: number[][], fails: (id: number) => boolean = () => false) {
  const log: string[] = [];
  const steps: Step[] = parents.map((_, id) => ({
    after: [],
    work: {
      async run() {
        log.push(`start ${id}`);
        await new Promise(setImmediate);
        log.push(`end ${id}`);
        return !fails(id);
      },
      skip: () => void log.push(`skip ${id}`),
    },
  }));
  for (const [id, step] of steps.entries()) step.after.push(...parents[id].map((parent) => steps[parent]));
  return { steps, log };
}

test("starts with the longest path", async () => {
  const { steps, log } = graph([[], [], [1], [2]]);
  await schedule(steps, 1, new AbortController().signal);
  expect(log.filter((line) => line.startsWith("start")).slice(0, 2)).toEqual(["start 1", "start 2"]);
});

test("keeps order and the limit, and skips just what descends from a failure", async () => {
  const node = fc.record({ parents: fc.array(fc.nat(), { maxLength: 3 }), fails: fc.nat(5) });
  const property = fc.asyncProperty(
    fc.array(node, { maxLength: 25 }),
    fc.integer({ min: 1, max: 4 }),
    async (nodes, limit) => {
      const parents = nodes.map((each, id) => (id === 0 ? [] : each.parents.map((parent) => parent % id)));
      const { steps, log } = graph(parents, (id) => nodes[id].fails === 0);
      await schedule(steps, limit, new AbortController().signal);
      const blocked = (id: number): boolean =>
        parents[id].some((parent) => nodes[parent].fails === 0 || blocked(parent));
      for (const id of nodes.keys()) {
        expect(log.filter((line) => line.endsWith(` ${id}`))).toEqual(
          blocked(id) ? [`skip ${id}`] : [`start ${id}`, `end ${id}`],
        );
        if (!blocked(id))
          for (const parent of parents[id])
            expect(log.indexOf(`end ${parent}`)).toBeLessThan(log.indexOf(`start ${id}`));
      }
      let running = 0;
      for (const line of log)
        expect((running += { s: Number(line[1] === "t"), e: -1 }[line[0]])).toBeLessThanOrEqual(limit);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
