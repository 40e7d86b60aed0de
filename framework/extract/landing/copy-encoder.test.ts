import fc from "fast-check";
import { expect, it } from "vitest";
import { CopyEncoder } from "./copy-encoder.ts";

it("writes whole numbers and lists of them with every digit", () => {
  const number = fc.oneof(
    fc.maxSafeNat(),
    fc.nat(15).map((power) => 10 ** power),
  );
  const rows = fc.sample(fc.tuple(fc.maxSafeInteger(), fc.array(number)), { seed: 7, numRuns: 5000 });
  const chunks = [...new CopyEncoder().encode([{ type: "bigint" }, { type: "bigint[]" }], rows)];
  expect(Buffer.concat(chunks).toString()).toBe(rows.map(([id, list]) => `${id}\t{${list.join()}}\n`).join(""));
});
