import fc from "fast-check";
import { expect, test } from "vitest";
import { batchesOf, parseEventTime } from "./batches.ts";

test("a later run redoes the current batch and `lookback` before it", () => {
  const ids = (size, until) => batchesOf({ size, from: { lookback: 1 }, until: new Date(until) }).map(({ id }) => id);
  expect(ids("day", "2024-03-01T10:00Z")).toEqual(["20240229", "20240301"]);
  expect(ids("hour", "2024-03-01T00:30Z")).toEqual(["20240229T23", "20240301T00"]);
  expect(ids("month", "2024-01-31T10:00Z")).toEqual(["202312", "202401"]);
  expect(ids("year", "2024-01-01T00:00Z")).toEqual(["2022", "2023"]);
});

test("batches cover the range with no gap and no overlap", () => {
  const time = fc.date({ min: new Date("2023-12-01"), max: new Date("2024-03-05"), noInvalidDate: true });
  fc.assert(
    fc.property(fc.constantFrom("hour", "day", "month", "year"), time, time, (size, from, until) => {
      fc.pre(from < until);
      const batches = batchesOf({ size, from, until });
      expect(batches[0].start <= from && from < batches[0].end).toBe(true);
      expect(batches.at(-1).start < until && until <= batches.at(-1).end).toBe(true);
      expect(batches.slice(1).every(({ start }, index) => +start === +batches[index].end)).toBe(true);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("event times are in UTC, and must exist", () => {
  expect(parseEventTime("2024-01-31 18:00:00")).toEqual(new Date("2024-01-31T18:00Z"));
  expect(["2024-02-30", "01/02/2024", "2024-13-01"].map(parseEventTime)).toEqual([undefined, undefined, undefined]);
});
