import fc from "fast-check";
import { expect, test } from "vitest";
import { createProject } from "../../../testing/index.ts";
import { BINARY_HEADER, BINARY_TRAILER, BinaryCopyEncoder } from "./binary-encoder.ts";
import { TextCopyEncoder } from "./text-encoder.ts";

const orSpelled = (numbers) => fc.oneof(numbers, numbers.map(String));
const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
const days = fc.date({ min: new Date("1000-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });
const PLAIN = {
  text: fc
    .oneof(fc.string(), fc.string({ unit: "binary", maxLength: 99, size: "max" }))
    .filter((s) => !s.includes("\0")),
  boolean: fc.boolean(),
  smallint: orSpelled(fc.integer({ min: -32_768, max: 32_767 })),
  integer: orSpelled(fc.integer()),
  bigint: fc.oneof(fc.maxSafeInteger(), fc.stringMatching(/^-?\d{1,15}$/)),
  real: fc.float({ noNaN: true, noDefaultInfinity: true }),
  "double precision": fc.oneof(finite, fc.constant(-0)),
  numeric: fc.oneof(
    fc.double({ min: 1e-200, max: 1e200, noNaN: true }),
    fc.stringMatching(/^-?\d{1,30}(\.\d{1,30})?([eE][-+]?0?\d\d?)?$/),
    fc.constantFrom("-0.00", "0e5", "10000", "0.0001"),
  ),
  date: days.map((day) => day.toISOString().slice(0, 10)),
  "timestamp with time zone": days,
  uuid: fc.uuid(),
  jsonb: fc.json(),
  bytea: fc.uint8Array(),
  "bigint[]": fc.array(fc.maxSafeInteger()),
  geometry: fc.uint8Array({ minLength: 16, maxLength: 16 }).map((xy) => Buffer.from([1, 1, 0, 0, 0, ...xy])),
};

test("Postgres stores the same values from either format", async () => {
  const types = Object.keys(PLAIN) as never[];
  const row = fc.tuple(...Object.values(PLAIN).map((values) => fc.option<never>(values as never)));
  const rows = fc.sample(row, { seed: 7, numRuns: 1500 });
  const connection = await (await createProject({}, { postgis: true })).connect();
  const columns = types.map((type, index) => `c${index} ${type as string}`).join();
  await connection.execute(`create table binary_rows (${columns}); create table text_rows (${columns})`);
  const binary = [BINARY_HEADER, new BinaryCopyEncoder().encode(types, rows)!, BINARY_TRAILER];
  expect(await connection.copyFrom("copy binary_rows from stdin with (format binary)", binary)).toBe(rows.length);
  await connection.copyFrom("copy text_rows from stdin", new TextCopyEncoder().encode(types, rows));
  const [fromBinary, fromText] = await connection.execute("table binary_rows; table text_rows");
  const sorted = (result) => result.rows.map((cells) => JSON.stringify(cells)).sort();
  expect(sorted(fromBinary)).toEqual(sorted(fromText));
});

test.for([
  ["text", "a\0b"],
  ["text", 5],
  ["boolean", "no"],
  ["smallint", 32_768],
  ["integer", "2147483648"],
  ["integer", 1.5],
  ["integer", ""],
  ["bigint", "9007199254740993"],
  ["real", 1e39],
  ["real", 1e-60],
  ["numeric", "1,5"],
  ["numeric", "1e99999"],
  ["numeric", NaN],
  ["date", "2023-02-30"],
  ["date", "2023-13-01"],
  ["timestamp with time zone", new Date(NaN)],
  ["uuid", "123"],
  ["jsonb", '"\\u0000"'],
  ["bigint[]", [1, null]],
  ["text[]", ["a"]],
  ["geometry", "POINT(1 2)"],
] as const)("leaves the %s %j to Postgres's parser", ([type, value]) => {
  expect(new BinaryCopyEncoder().encode([type], [[value]])).toBeUndefined();
});
