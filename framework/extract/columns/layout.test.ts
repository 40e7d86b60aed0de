import fc from "fast-check";
import { expect, test } from "vitest";
import { Layout } from "./layout.ts";

const rules = { name: "city.things", key: [], exclude: [], volatile: [], locate: () => ({ file: "manifest.yml" }) };
const lay = (names, ledger?) => new Layout({ columns: names.map((name) => ({ name, type: "text" })) }, rules, ledger);
const rawNames = (layout) => layout.loaded.map(({ rawName }) => rawName);

test("keeps the publisher's names, lower-cased, and numbers those that collide", () => {
  expect(rawNames(lay(["SHAPE.STArea()", "Année", "A B", "a_b", "XMin", "_valid_to", ":id"]))).toEqual([
    "shape_starea__",
    "année",
    "a_b_2",
    "a_b",
    "xmin_2",
    "_valid_to_2",
    "_id",
  ]);
});

test("follows a column whose letter case changed", () => {
  expect(rawNames(lay(["objectid"], lay(["OBJECTID"]).loaded))).toEqual(["objectid"]);
});

test("gives distinct names within 63 bytes that stay when columns move or arrive", () => {
  const name = fc.tuple(
    fc.constantFrom("", "é".repeat(40)),
    fc.string({ unit: fc.constantFrom("a", "A", "_", " ", "2"), maxLength: 3 }),
  );
  const names = fc.uniqueArray(
    name.map((parts) => parts.join("")),
    { maxLength: 12 },
  );
  fc.assert(
    fc.property(names, fc.nat(12), (all, cut) => {
      const first = lay(all.slice(0, cut));
      const second = lay(all.toReversed(), first.loaded);
      expect(new Set(rawNames(second)).size).toBe(all.length);
      expect(rawNames(second).filter((each) => Buffer.byteLength(each) > 63)).toEqual([]);
      expect(second.loaded).toEqual(expect.arrayContaining([...first.loaded]));
    }),
    { seed: 1 },
  );
});
