import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createFolder } from "../../testing/index.ts";
import { Spool } from "./spool.ts";

test("gives each record back, from memory or from a file that nobody sees", () => {
  const { dir } = createFolder();
  fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 40, size: "max" }), { maxLength: 30 }), (records) => {
      const spool = new Spool(join(dir, "spool"), 32);
      const numbers = records.map((record) => spool.add(record));
      expect(numbers.map((number) => new Uint8Array(spool.read(number)))).toEqual(records);
      expect(readdirSync(dir)).toEqual([]);
      spool.close();
    }),
    { seed: 6 },
  );
});
