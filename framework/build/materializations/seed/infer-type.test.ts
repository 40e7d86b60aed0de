import fc from "fast-check";
import { expect, test } from "vitest";
import { createDatabase } from "../../../testing/index.ts";
import { TypeTester } from "./infer-type.ts";

function inferType(cells) {
  const tester = new TypeTester();
  for (const cell of cells) tester.see(cell, cell.trim());
  return tester.result();
}

function read(cells) {
  const { type, convert = (cell) => cell } = inferType(cells);
  return [type, ...cells.map(convert)];
}

test.each([
  [[], ["integer"]],
  [
    ["1", " -2 ", "+3", "4.00", "1e3", "-0", "2147483647"],
    ["integer", "1", "-2", "3", "4", "1000", "0", "2147483647"],
  ],
  [
    ["$5", "-$7.25", "12.5%", "1,234.5", ".5", "NaN"],
    ["float8", "5", "-7.25", "12.5", "1234.5", ".5", "NaN"],
  ],
  [
    ["41.878113799999994", "1.5"],
    ["float8", "41.878113799999994", "1.5"],
  ],
  [
    ["true", " FALSE"],
    ["boolean", "true", "FALSE"],
  ],
  [
    ["2024-02-29", "2024-1-5"],
    ["date", "2024-02-29", "2024-1-5"],
  ],
  [["2024-01-05 1:02:03"], ["timestamp", "2024-01-05 1:02:03"]],
  [
    ["2024-01-05T10:00:00.1234567", "20240105T1030"],
    ["timestamp", "20240105 10:00:00.123456", "20240105 10:30:00.0"],
  ],
])("%j takes dbt's type", (cells, expected) => {
  expect(read(cells)).toEqual(expected);
  expect(inferType(cells).remark).toBeUndefined();
});

test.each([
  [["yes", "no"]],
  [["2023-02-29"]],
  [["2024-01-05", "2024-01-05 10:00:00"]],
  [["01/02/2024"]],
  [["Nan"]],
  [["1", "-"]],
])("%j stays text", (cells) => expect(read(cells)).toEqual(["text", ...cells]));

test.each([
  ["003", "text", "integer"],
  ["-01.5", "text", "float8"],
  ["1,5", "text", undefined],
  ["2024_01", "text", undefined],
  ["2147483648", "bigint", "integer"],
  ["-9223372036854775809", "numeric", "integer"],
  ["0.12345678901234567891", "numeric", "float8"],
  ["1e-400", "numeric", "float8"],
])("%s would be lost, so its column is %s", (example, type, dbtType) => {
  const inferred = inferType(["1", example]);
  expect([inferred.type, inferred.remark.example, inferred.remark.dbtType]).toEqual([type, example, dbtType]);
});

test("Postgres gives back every number unchanged from the type that it gets", async () => {
  const database = await createDatabase();
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,21})(\.\d{1,20})?(e-?\d{1,2})?$/);
  await fc.assert(
    fc.asyncProperty(fc.array(number, { minLength: 1, maxLength: 3 }), async (cells) => {
      const [type, ...stored] = read(cells);
      const checks = cells.map((cell, index) => `'${stored[index]}'::${type}::text::numeric = ${cell}`);
      expect(await database.query(`select ${checks.join(" and ")} as same`)).toEqual([{ same: true }]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("exactly the days of the calendar are dates", () => {
  const misread = [];
  for (const year of [1900, 1996, 2000, 2010, 2023, 2024, 2100, 2400]) {
    for (let month = 0; month <= 13; month++) {
      for (let day = 0; day <= 32; day++) {
        const exists = new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
        if ((inferType([`${year}-${month}-${day}`]).type === "date") !== exists) misread.push([year, month, day]);
      }
    }
  }
  expect(misread).toEqual([]);
});
