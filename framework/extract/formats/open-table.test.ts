import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { expectDamageNoticed, readFiles } from "../../testing/files/read-back.ts";
import { zipOf } from "../../testing/files/zip.ts";

const CSV = "id,name,id\n1,,x\n";
const ROWS = [{ id: "1", name: null, id_2: "x" }];
const read = async (files, options) => (await readFiles(files, options)).rows;

it.each([
  ["plain", { "a.CSV": CSV }],
  ["gzipped", { "a.csv.gz": gzipSync(CSV) }],
  ["zipped with notes", { "a.zip": zipOf({ "README.txt": "x", "__MACOSX/._a.csv": "x", "data/a.csv": CSV }) }],
])("reads a file that is %s", async (_, files) => {
  expect(await read(files)).toEqual(ROWS);
});

it("asks for the format when the name does not tell it", async () => {
  await expect(read({ download: CSV })).rejects.toMatchObject({ hint: expect.stringContaining("`format`") });
  expect(await read({ download: CSV }, { format: "csv" })).toEqual(ROWS);
});

it("asks which of a zip's files to read", async () => {
  const files = { "a.zip": zipOf({ "x/a.csv": "z\n", "x/b.csv": CSV }) };
  await expect(read(files)).rejects.toMatchObject({ details: ["x/a.csv", "x/b.csv"] });
  await expect(read(files, { member: "x/bb.csv" })).rejects.toMatchObject({ hint: "Did you mean 'x/b.csv'?" });
  expect(await read(files, { member: "b.csv" })).toEqual(ROWS);
});

it("refuses a zip that expands beyond the limit, before unpacking it", async () => {
  const zip = zipOf({ "a.csv": CSV });
  zip.writeUInt32LE(2 ** 31, zip.indexOf("PK\x01\x02") + 24);
  await expect(read({ "a.zip": zip })).rejects.toThrow("more than 500 times");
});

it("refuses a gzip that expands beyond the limit", async () => {
  const member = gzipSync(`${"x".repeat(2 ** 22)}\n`);
  await expect(read({ "a.csv.gz": Buffer.concat(Array(64).fill(member)) })).rejects.toThrow("more than 500 times");
});

it("never gives other values from a gzip that is cut or corrupt", () =>
  expectDamageNoticed(gzipSync(CSV), (bytes) => read({ "a.csv.gz": bytes })));
