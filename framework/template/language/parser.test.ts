import fc from "fast-check";
import { expect, test } from "vitest";
import { TsdbtError } from "../../errors/error.ts";
import { dumpJson, parseJson } from "../stdlib/json.ts";
import { fromPlain } from "../values/plain.ts";
import { runSync } from "../values/steps.ts";
import { toRepr } from "../values/text.ts";
import { scanBlocks } from "./blocks.ts";
import { globalsOf, parseTemplate } from "./template.ts";

const seeded = (numRuns) => ({ seed: 20, numRuns });
const origin = { file: "a.sql" };
const rendering = (text) => runSync(parseTemplate(text, origin).render(globalsOf({})));

const WORDS =
  `{{ }} {% %} {%- -%} {# #} ( ) [ ] { } , : . | = == * ** - ~ ' " \\ 1 2.5 'a' x loop range not in is and if else
  elif endif for endfor set endset macro endmacro call endcall raw endraw with filter break do upper defined é`.split(
    /\s+/,
  );
const soup = fc.array(fc.constantFrom(...WORDS), { maxLength: 9 }).map((words) => words.join(" "));
const tags = fc
  .array(
    fc.tuple(fc.constantFrom("", "{{ @ }}", "{% @ %}", "{% if @ %}", "{% for x in @ %}", "{% set @ %}", "@"), soup),
    { maxLength: 3 },
  )
  .map((parts) => parts.map(([frame, words]) => frame.replace("@", () => words)).join("\n"));

test("any run of tokens either renders or fails with a place inside it", () => {
  const check = (text) => {
    for (const read of [() => rendering(text), () => scanBlocks(text, origin, ["macro"])]) {
      try {
        read();
      } catch (error) {
        expect(error).toBeInstanceOf(TsdbtError);
        const { line, column } = error.location;
        expect(column - 1).toBeLessThanOrEqual(text.split("\n")[line - 1].length);
      }
    }
  };
  fc.assert(fc.property(tags, check), seeded(3000));
});

test("a value's repr reads back as that value, and so does its JSON", () => {
  const check = (data) => {
    const repr = toRepr(fromPlain(data));
    expect(rendering(`{{ [${repr}] }}`).text).toBe(`[${repr}]`);
    expect(toRepr(parseJson(dumpJson(fromPlain(data))))).toBe(repr);
  };
  fc.assert(fc.property(fc.jsonValue({ stringUnit: "binary" }), check), seeded(300));
});

test("integer arithmetic needs no more parentheses than precedence asks for", () => {
  const OPERATIONS = { "+": [1, (a, b) => a + b], "-": [1, (a, b) => a - b], "*": [2, (a, b) => a * b] };
  const wrap = (operand, needsParentheses) => (needsParentheses ? `(${operand.text})` : operand.text);
  const { sum } = fc.letrec((tie) => ({
    sum: fc.oneof(
      { maxDepth: 4 },
      fc.bigInt({ min: -(2n ** 60n), max: 2n ** 60n }).map((value) => ({ text: String(value), value, rank: 3 })),
      fc.tuple(tie("sum"), fc.constantFrom(...Object.keys(OPERATIONS)), tie("sum")).map(([left, sign, right]) => {
        const [rank, apply] = OPERATIONS[sign];
        const text = `${wrap(left, left.rank < rank)} ${sign} ${wrap(right, right.rank <= rank)}`;
        return { text, value: apply(left.value, right.value), rank };
      }),
    ),
  }));
  fc.assert(
    fc.property(sum, ({ text, value }) => rendering(`{{ ${text} }}`).text === String(value)),
    seeded(300),
  );
});

test("every character of literal text maps back to itself", () => {
  const piece = fc.constantFrom(
    "a",
    "b c",
    "\n",
    "\r\n",
    "  ",
    "{# x\n #}",
    "{#- x -#}",
    "{%- set v = 1 -%}",
    "{{ '' }}",
    "{% raw %}{{d{% endraw %}",
    "{% for i in [1, 2] %}e\n{% endfor %}",
  );
  const check = (pieces) => {
    const text = `${pieces.join("")}{##}`;
    const rendered = rendering(text);
    const lines = text.split(/\r?\n/);
    const origins = rendered.text.split("").map((_, offset) => rendered.locate(offset));
    expect(origins.map(({ line, column }) => lines[line - 1][column - 1] ?? "\n").join("")).toBe(rendered.text);
  };
  fc.assert(fc.property(fc.array(piece), check), seeded(300));
});
