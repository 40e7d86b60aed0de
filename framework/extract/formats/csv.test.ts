import { existsSync, readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { openCsv } from "./csv.ts";

async function read(input, options = {}, chunkSize = 1 << 16) {
  const bytes = Buffer.from(input);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunkSize) chunks.push(bytes.subarray(at, at + chunkSize));
  const csv = await openCsv(chunks, { file: "a.csv", ...options });
  const table = { rows: [csv.header], lines: [] };
  for await (const batch of csv.batches) {
    table.rows = table.rows.concat(batch.rows);
    table.lines = table.lines.concat(batch.lines);
  }
  return table;
}

const CLEAN = [
  ["id", "name"],
  ["1", "Zoë"],
  ["2", "a, b"],
];

describe("files as people save them", () => {
  it.each([
    ["a byte order mark", '\uFEFFid,name\n1,Zoë\n2,"a, b"\n'],
    ["CRLF", 'id,name\r\n1,Zoë\r\n2,"a, b"\r\n'],
    ["CR", 'id,name\r1,Zoë\r2,"a, b"\r'],
    ["mixed line ends", 'id,name\n1,Zoë\r\n2,"a, b"'],
    ["semicolons", "id;name\n1;Zoë\n2;a, b\n"],
    ["tabs", "id\tname\n1\tZoë\n2\ta, b\n"],
    ["a sep= line", "sep=:\nid:name\n1:Zoë\n2:a, b\n"],
    ["a space after each comma", 'id, name\n1, Zoë\n2, "a, b"\n'],
    ["a space after some commas", 'id, name\n1, Zoë\n2,"a, b"\n'],
    ["padded headers", ' id , name\n1,Zoë\n2,"a, b"\n'],
    ["empty rows", '\n,\nid,name\n\n1,Zoë\n,\n  \n2,"a, b"\n\n'],
    ["empty last columns", 'id,name,,\n1,Zoë,,\n2,"a, b",\n'],
  ])("reads %s like the clean file", async (_, text) => {
    expect((await read(text)).rows).toEqual(CLEAN);
  });

  it.each(["Report\n\n", "Report,\n,\n"])("names the setting for the title %j", async (title) => {
    const text = `${title}id,name\n1,Zoë\n2,"a, b"\n`;
    await expect(read(text)).rejects.toMatchObject({ hint: expect.stringContaining("skip_rows: 2") });
    expect(await read(text, { skipRows: 2 })).toEqual({ rows: CLEAN, lines: [4, 5] });
  });

  it("skips any number of lines", async () => {
    const text = `${"a note\n".repeat(20_000)}id;name\n1;Zoë\n2;a, b\n`;
    expect((await read(text, { skipRows: 20_000 })).rows).toEqual(CLEAN);
  });

  it("asks for the delimiter when two fit", async () => {
    await expect(read("a;b,c\n1;2,5\n")).rejects.toThrow('Both "," and ";"');
    expect((await read("a;b,c\n1;2,5\n", { delimiter: ";" })).rows[1]).toEqual(["1", "2,5"]);
  });

  it.each(["windows-1252", "utf-16"])("refuses %s until it is named", async (encoding) => {
    const bytes = iconv.encode('id,name\n1,Zoë\n2,"a, b"\n', encoding);
    await expect(read(bytes)).rejects.toMatchObject({ hint: expect.stringContaining("encoding:") });
    expect((await read(bytes, { encoding })).rows).toEqual(CLEAN);
  });

  it("keeps empty rows and fills short ones on request", async () => {
    const { rows } = await read("a,b\n,\n1\n", { padRows: true });
    expect(rows.slice(1).map(String)).toEqual([",", "1,"]);
  });
});

describe("faults", () => {
  it.each([
    ['a,b\n"x\ny",1\nsecret\n', 4, "has 1 values"],
    ["a,b\n1,2\n3,4,secret\n", 3, "has 3 values"],
    ['a,b\n1,2\n3,"secret\n4,5\n', 3, "never closed"],
    ['a,b\n1,"secret"x\n4,"5"\n', 2, "after its closing quote"],
    [Buffer.from("a,b\n1,2\n3,secr\xe9t\n", "latin1"), 3, "not valid in the encoding utf-8"],
    ["a,b\n1,\0secret\n", 2, "NUL"],
  ])("names the line and no value of %j", async (text, line, message) => {
    const error = await read(text).catch((caught) => caught);
    expect(error).toMatchObject({ location: { file: "a.csv", line }, message: expect.stringContaining(message) });
    expect(error.message + error.hint).not.toContain("secr");
  });

  it("refuses an empty file", () => expect(read("\n\n")).rejects.toThrow("no header"));

  it("refuses a record over the limit", async () => {
    function* endless() {
      yield Buffer.from('a,b\n1,"');
      for (const chunk = Buffer.alloc(1 << 20, "x"); ;) yield chunk;
    }
    const drain = async () => {
      for await (const _ of (await openCsv(endless(), { file: "a.csv" })).batches);
    };
    await expect(drain()).rejects.toThrow("over the limit of 64 MB");
  });
});

it("returns what was written, wherever the chunks end", async () => {
  const cell = fc.string({ unit: fc.constantFrom("a", "é", "😀", '"', ",", ";", "\n", "\r", " "), maxLength: 5 });
  const quote = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const rows = fc.array(fc.tuple(fc.constant("k"), cell, cell), { maxLength: 20 });
  const padding = ["k", "x".repeat(1 << 16), ""];
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom("\n", "\r\n"), fc.integer({ min: 1, max: 9 }), async (body, end, size) => {
      const text = (table) => Buffer.from(table.map((row) => row.map(quote).join(",") + end).join(""));
      const bytes = text(body);
      const chunks = [text([["a", "b", "c"], padding])];
      for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
      const found = [];
      for await (const batch of (await openCsv(chunks, { file: "a.csv" })).batches) found.push(...batch.rows);
      expect(found).toEqual([padding, ...body]);
    }),
    { seed: 1, numRuns: 150 },
  );
});

const SPECTRUM = "../shared/data/formats/csv-spectrum";

it.skipIf(!existsSync(SPECTRUM))("passes the csv-spectrum suite", async () => {
  const names = readdirSync(SPECTRUM).filter((name) => name.endsWith(".csv"));
  expect(names).toHaveLength(11);
  for (const name of names) {
    const [header, ...rows] = (await read(readFileSync(`${SPECTRUM}/${name}`))).rows;
    const objects = rows.map((row) => Object.fromEntries(header.map((key, index) => [key, row[index]])));
    expect(objects).toEqual(JSON.parse(readFileSync(`${SPECTRUM}/${name.replace(/csv$/, "json")}`, "utf8")));
  }
});
