import { load } from "js-yaml";
import { expect, test } from "vitest";
import { addTable } from "./add-table.ts";

const TABLE = { name: "new", extract: { type: "file", path: "a.csv" } };
const add = (text) => addTable(text, "manifest.yml", "city", TABLE);

test("adds to a source's tables, before the comment of what follows", () => {
  const head = `name: demo # mine
sources:
    -   name: city
        tables:
        - name: old   # keep
          description: |
            # not a comment

            more
          # extract: later
`;
  const tail = `
    # The county
    -   name: county
vars: {a: 1}
`;
  const added = "        - name: new\n          extract:\n            type: file\n            path: a.csv\n";
  expect(add(head + tail)).toBe(head + added + tail);
});

test.each([
  ["no sources", "name: demo"],
  ["null sources", "sources: # soon\nname: demo\n"],
  ["an empty list", "sources: [] # soon\nname: demo\n"],
  ["another source", "sources:\n- name: county\n\n# end\nname: demo\n"],
  ["a source with no tables", "sources:\n  - name: city\n    schema: x\n  - name: county\n"],
  ["empty tables", "sources:\n  - name: city\n    tables: []\n    schema: x\n"],
  ["tables in flow style", "sources:\n  - name: city\n    tables: [{ name: old }] # keep\n"],
  ["a source in flow style", "sources:\n  - { name: city, tables: [] }\n  - { name: county }\n"],
  ["a source in flow style with no tables", "sources:\n  - { name: city }\n"],
  ["JSON", '{"name": "demo"}'],
  ["anchors", "sources:\n  - name: city\n    tables:\n      - &a {name: old}\n      - <<: *a\n        name: b\n"],
  ["CRLF", "name: demo\r\nsources:\r\n  - name: city # keep\r\n    tables:\r\n      - name: old\r\n"],
])("handles %s, keeping comments and line ends", (_name, text) => {
  const edited = add(text);
  expect(load(edited).sources.find(({ name }) => name === "city").tables).toContainEqual(TABLE);
  expect(edited.match(/#.*/g)).toEqual(text.match(/#.*/g));
  expect(edited).not.toMatch(text.includes("\r") ? /[^\r]\n/ : /\r/);
});

test("refuses a list that another source shares", () => {
  const text = "sources:\n  - name: county\n    tables: &all\n      - name: old\n  - name: city\n    tables: *all\n";
  expect(() => add(text)).toThrow("cannot be added");
});
