import { expect, onTestFinished, test, vi } from "vitest";
import { readResumably } from "./resumable.ts";

test("a long read gives cursors, from which a later one goes on whatever its batches", async () => {
  let nowMs = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => nowMs);
  onTestFinished(() => clock.mockRestore());
  async function read(batches, cursor) {
    const table = {
      async *read() {
        for (const rows of batches) {
          nowMs += 15_000;
          yield { rows };
        }
      },
    };
    const given = [];
    for await (const batch of readResumably(table, { cursor })) given.push(batch);
    return given;
  }
  expect((await read([[1, 2], [3], [4, 5]])).map(({ cursor }) => cursor)).toEqual([undefined, "3", undefined]);
  expect((await read([[1], [2, 3, 4], [5]], "3")).flatMap(({ rows }) => rows)).toEqual([4, 5]);
});
