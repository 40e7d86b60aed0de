import fc from "fast-check";
import { expect, test } from "vitest";
import { serveFolder } from "../../../framework/export/sites/serve-folder.ts";
import { cleanUpLater, createFolder, serveHttp } from "../../../framework/testing/index.ts";
import { SortedFile } from "./sorted-file.ts";

// Lines of 64 bytes end exactly where blocks do, and the others anywhere, also within a character.
test.each([0, 1, 37])("finds what a scan finds, with or without ranges (lines vary by %i)", async (variety) => {
  const rows = Array.from({ length: variety === 1 ? 3 : 2048 }, (_, index) => ({
    key: String(3 * index).padStart(5, "0"),
    text: "é".repeat(19 + (variety && index % variety)),
  }));
  const text = rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  const folder = createFolder({ "rows.jsonl": text });
  const ranged = await serveFolder(folder.dir, 0);
  cleanUpLater(() => ranged.close());
  const plain = await serveHttp((_request, response) => void response.end(text));
  for (const file of [new SortedFile(`${ranged.url}rows.jsonl`), new SortedFile(plain.url)]) {
    expect(await file.find("", Infinity)).toEqual(rows);
    await fc.assert(
      fc.asyncProperty(
        fc.stringMatching(/^0[0-7][0-9]{0,3}$/),
        fc.integer({ min: 1, max: 20 }),
        async (prefix, limit) => {
          expect(await file.find(prefix, limit)).toEqual(
            rows.filter((row) => row.key.startsWith(prefix)).slice(0, limit),
          );
        },
      ),
      { seed: 1, numRuns: 40 },
    );
  }
});
