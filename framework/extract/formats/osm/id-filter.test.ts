import fc from "fast-check";
import { expect, test } from "vitest";
import { IdFilter } from "./id-filter.ts";

test("passes every id that was added, however large or negative, and few others", () => {
  const ids = fc.sample(fc.maxSafeInteger(), { seed: 7, numRuns: 2000 });
  const filter = new IdFilter();
  filter.addAll(ids);
  expect(ids.filter((id) => !filter.mayHave(id))).toEqual([]);
  expect(ids.filter((id) => filter.mayHave((id % 1000) + 123_456))).toEqual([]);
});
