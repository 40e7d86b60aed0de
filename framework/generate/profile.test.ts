import { beforeAll, expect, test } from "vitest";
import { quoteLiteral } from "../database/quote.ts";
import { createDatabase } from "../testing/index.ts";
import { profileText } from "./profile.ts";

let connection;
beforeAll(async () => {
  connection = await (await createDatabase()).connect();
  await connection.execute("set timezone = 'America/Chicago'; set datestyle = 'ISO, DMY'");
});

/** The values as the staging model would give them, after their type; or the doubt; or nothing. */
async function staged(values, name = "v", later = []) {
  const rowsOf = (list) => `select unnest(array[${list.map(quoteLiteral).join()}]::text[]) as v`;
  const rows = rowsOf([...values, ...later]);
  const cast = (await profileText(connection, rowsOf(values), [{ name, rawName: "v", type: "text" }])).get("v");
  if (!cast?.read) return cast?.doubt;
  const [result] = await connection.execute(
    `select pg_typeof(${cast.read("v")}), ${cast.read("v")} from (${rows}) as t`,
  );
  return [result.rows[0][0].replace(" without time zone", ""), ...result.rows.map((row) => row[1])];
}

test.each([
  [
    ["1", " -20 ", "", null, "0"],
    ["bigint", "1", "-20", null, null, "0"],
  ],
  [
    ["41.8019", "2", "1.230", "1.5E-05"],
    ["numeric", "41.8019", "2", "1.230", "0.000015"],
  ],
  [
    ["$1,500", "$7.25", "-$3"],
    ["numeric", "1500", "7.25", "-3"],
  ],
  [
    ["1,234.50", "2,000", "3"],
    ["numeric", "1234.50", "2000", "3"],
  ],
  [
    ["true", "FALSE"],
    ["boolean", "t", "f"],
  ],
  [["2024-02-29"], ["date", "2024-02-29"]],
  [
    ["2024-01-02", "2024-01-02T03:04:05.000"],
    ["timestamp", "2024-01-02 00:00:00", "2024-01-02 03:04:05"],
  ],
  [["2024-01-02T12:00:00Z"], ["timestamp with time zone", "2024-01-02 06:00:00-06"]],
  [["2026 Oct 26 10:48:03 PM"], ["timestamp", "2026-10-26 22:48:03"]],
  [
    ["1/2/2024", "12/31/2023"],
    ["date", "2024-01-02", "2023-12-31"],
  ],
  [
    ["1/2/2024", "31/12/2023"],
    ["date", "2024-02-01", "2023-12-31"],
  ],
  [
    ["31.12.2023", "1-2-2024"],
    ["date", "2023-12-31", "2024-02-01"],
  ],
  [
    ["2024/1/2", "January 2, 2024", "02-Jan-2024"],
    ["date", "2024-01-02", "2024-01-02", "2024-01-02"],
  ],
  [
    ["3,14", "-0,50", "2,125", "7"],
    ["numeric", "3.14", "-0.50", "2.125", "7"],
  ],
  [
    ["3,14", "1.002,5", "1.234", "2 000,5", "1\u00a0000\u00a0000"],
    ["numeric", "3.14", "1002.5", "1234", "2000.5", "1000000"],
  ],
  [
    ["1,234,567", "101,102,103", ".5"],
    ["numeric", "1234567", "101102103", "0.5"],
  ],
  [
    [
      "2024.01.02",
      "2024-1-2",
      "02-JAN-2024",
      "Tuesday, January 2nd, 2024",
      "2. Jan. 2024",
      "2024-Jan-02",
      "Tue 2 January 2024",
    ],
    ["date", ...Array(7).fill("2024-01-02")],
  ],
  [
    ["Sept. 5, 2024, 1:05 pm", "1st August 2024"],
    ["timestamp", "2024-09-05 13:05:00", "2024-08-01 00:00:00"],
  ],
  [
    ["2024-01-02 12:00:00 UTC", "2024-01-02 13:00 +01:00"],
    ["timestamp with time zone", "2024-01-02 06:00:00-06", "2024-01-02 06:00:00-06"],
  ],
  // Chicago's clocks skipped the first of these times.
  [
    ["03/10/2024 02:30:00 AM", "03/13/2024 12:05:00 AM"],
    ["timestamp", "2024-03-10 02:30:00", "2024-03-13 00:05:00"],
  ],
  [
    ["10/03/2024 14:30", "13/03/2024"],
    ["timestamp", "2024-03-10 14:30:00", "2024-03-13 00:00:00"],
  ],
])("casts %j", async (values, expected) => expect(await staged(values)).toEqual(expected));

test.each([
  [["12", "007"]],
  [["1.5", "01.5"]],
  [["1,5", "01,5"]],
  [["1,5", "1,2,3"]],
  [["1234567890123456789012"]],
  [["1E5", "2E7"]],
  [["+15551234567"]],
  [["1", "N/A"]],
  [["1\n"]],
  [["Y", "N"]],
  [["01/02/03"]],
  [["2024-01-02T03:04:05Z", "2024-01-02T03:04:05"]],
  [["2024-01-02 03:04:05.1234567"]],
  [["", null]],
  [[...Array.from({ length: 1500 }, (_, index) => String(index)), "x"]],
])("leaves case %# as text", async (values) => expect(await staged(values)).toBeUndefined());

test.each([
  [["01/02/2024", "03/04/2024"], "day or the month"],
  [["13/02/2024", "02/13/2024"], "day or the month"],
  [["1.234", "56"], "thousands or decimals"],
  [["1,234"], "thousands or decimals"],
  [["3,14", "1.002"], "thousands or decimals"],
  [["101,102,103"], "thousands or decimals"],
  [["2023-02-29"], "do not exist"],
  [["02/30/2024"], "do not exist"],
])("says why it does not guess at %j", async (values, doubt) => expect(await staged(values)).toContain(doubt));

test("codes stay text though none has a leading zero yet", async () => {
  expect(await staged(["60601"], "ZipCode")).toBeUndefined();
});

test.each([
  ["12", ["007", "+7", "1_000", "0x1F", "1.5"]],
  ["1.5", ["01.5", "1E5", "NaN", "Infinity"]],
  ["1,234.50", ["1,5", "0,123", "1.234,5", "007", "$"]],
  ["3,14", ["1.234", "03,14"]],
  ["1.234,5", ["1.5"]],
  ["true", ["f", "on", "1"]],
  ["2024-01-02", ["2024-01-02 03:04", "01/02/2024", "today"]],
  ["Jan 2, 2024", ["Jan 2, 24"]],
  ["2024-01-02 03:04", ["2024-01-02 03:04+05", "2024-01-02 03:04:05.1234567"]],
  ["2024-01-02T03:04Z", ["2024-01-02T03:04"]],
  ["12/31/2023", ["12/31/23", "12/31/2023 10:00"]],
])("the cast for %j fails on a later value that it would alter", async (first, misfits) => {
  for (const later of misfits)
    await expect(staged([first], "v", [later])).rejects.toThrow(`unexpected spelling in v: ${later}`);
});
