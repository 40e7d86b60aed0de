import { expect, test } from "vitest";
import { scanBlocks } from "./blocks.ts";

const scan = (text) => scanBlocks(text, { file: "a.sql" }, ["macro", "snapshot", "docs"]);

test("finds each block with its raw body and its place", () => {
  const [snapshot, docs] = scan(
    "-- it's\r\n{% snapshot s -%}\r\n  select {{ 1 }}\r\n{%- endsnapshot %}{% docs d %} x {% enddocs %}",
  );
  expect(snapshot).toMatchObject({
    kind: "snapshot",
    name: "s",
    body: "select {{ 1 }}",
    location: { line: 2, column: 1 },
    bodyLocation: { line: 3, column: 3 },
  });
  expect(docs).toMatchObject({
    text: "{% docs d %} x {% enddocs %}",
    body: " x ",
    bodyLocation: { line: 4, column: 31 },
  });
});

test("is not misled by tags in comments, strings and raw blocks", () => {
  const body = `{{ "{% endmacro %}" }}{% set a = '%}{% endmacro %}' %}{% raw %}{% endmacro %}{% endraw %}`;
  const blocks = scan(`{# {% macro no() %} #}{% macro yes() %}${body}{% endmacro %}`);
  expect(blocks).toMatchObject([{ name: "yes", body }]);
});

test.each([
  ["\n{% macro a() %}\n{% macro b() %}{% endmacro %}", "This 'macro' is never closed"],
  ["\n{% docs a %}", "This 'docs' is never closed"],
  ["\n{% docs %}{% enddocs %}", "This 'docs' has no name"],
  ["{% if x %}\n{% macro a() %}{% endmacro %}{% endif %}", "A 'macro' cannot stand inside 'if' or 'for'"],
  ["\n{% macro a() ", "This tag is never closed"],
])("refuses %j", (text, message) => {
  expect(() => scan(text)).toThrow(
    expect.objectContaining({ message, location: { file: "a.sql", line: 2, column: 1 } }),
  );
});
