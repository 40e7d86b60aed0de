import fc from "fast-check";
import { expect, test } from "vitest";
import { createDatabase } from "../../testing/index.ts";
import { injectCtes } from "./inject-ctes.ts";

const traced = (file: string, sql: string) => ({ sql, locate: (column: number) => ({ file, column }) });

test("a query keeps its meaning and its trace, however it begins", async () => {
  const database = await createDatabase();
  const gap = fc
    .array(fc.constantFrom(" ", "\n", "-- with x\n", "/* with /* nested */ with */", "/**/"), { maxLength: 3 })
    .map((parts) => parts.join(""));
  const start = fc.constantFrom(
    [],
    ["with", "own as (select 1)"],
    ["WITH", "Recursive", "own as (select 1)"],
    ["with", "recursively as (select 1)"],
  );
  await fc.assert(
    fc.asyncProperty(gap, gap, start, async (before, between, words) => {
      const text = `${before}${words.join(` ${between}`)} select answer from parent`;
      const parent = { name: "parent", body: traced("parent.sql", "select 42 as answer -- last") };
      const whole = injectCtes(traced("child.sql", text), [parent]);
      expect(await database.query(whole.sql)).toEqual([{ answer: 42 }]);
      expect(whole.locate(whole.sql.indexOf("42"))).toEqual({ file: "parent.sql", column: 7 });
      expect(whole.locate(whole.sql.indexOf("from parent"))).toEqual({
        file: "child.sql",
        column: text.indexOf("from parent"),
      });
    }),
    { seed: 1, numRuns: 80 },
  );
});
