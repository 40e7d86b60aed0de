import { expect, test } from "vitest";
import { readFiles } from "../../testing/files/read-back.ts";

const read = async (text, options) =>
  (await readFiles({ "a.csv": `name,area\n${text}` }, options)).rows.map(({ name }) => name);
const MANY = "a,1\n".repeat(50_000);

test.each(
  [
    ["a,1\nb,2\nTotal,3\n", "totals", 4],
    [`${MANY}GRAND TOTAL:,"50,000"\n\n`, "totals", 50_002],
    [",acres\na,1\nb,2\n", "units", 2],
    ["text,(m²)\na,1\nb,2\n", "units", 2],
  ].map(([text, ...rest]) => [...rest, text]),
)("asks about a row of %s on line %i, and drops or keeps it as told", async (what, line, text) => {
  await expect(read(text)).rejects.toMatchObject({
    location: { line },
    hint: expect.stringContaining(`${what}_row: drop`),
  });
  const dropped = await read(text, { [`${what}Row`]: "drop" });
  expect(dropped.every((name) => name === "a" || name === "b")).toBe(true);
  expect(await read(text, { [`${what}Row`]: "keep" })).toHaveLength(dropped.length + 1);
});

test.each(["a,1\nTotal,1\nb,2\nTotal,2", "a,1\nTotal,big", "a,pending\nb,2\nc,3", ",N/A\nb,2"])(
  "takes %j for data",
  async (text) => {
    expect(await read(text)).toHaveLength(text.split("\n").length);
  },
);

test("drops no record from a file that has stopped having such rows", async () => {
  expect(await read("a,1\nb,2", { unitsRow: "drop", totalsRow: "drop" })).toEqual(["a", "b"]);
});
