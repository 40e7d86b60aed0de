import { expect, test } from "vitest";
import { parseYaml } from "./yaml.ts";

test("lines inside brackets and quotes may start anywhere, and comments right after them, as dbt allows", () => {
  const text = `a:\n  - b: [\n    1,\n  2\n    ]\n    c: "one\n\ntwo\n\tthree"\n    d: {\ne: f }# note\n`;
  const { value, locate } = parseYaml(text, "a.yml");
  expect(value).toEqual({ a: [{ b: [1, 2], c: "one\ntwo three", d: { e: "f" } }] });
  expect(locate(["a", 0, "d"], "key").line).toBe(10);
  expect(() => parseYaml('a:\n  b: "open\n  c: 1\n  d: 2\n', "a.yml")).toThrow(
    expect.objectContaining({ location: expect.objectContaining({ line: 3 }) }),
  );
});
