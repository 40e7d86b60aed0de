import { describe, expect, test } from "vitest";
import { TsdbtError } from "../../errors/error.ts";
import { fault } from "../values/fault.ts";
import { native, NO_KEYWORDS } from "../values/native.ts";
import { fromPlain, toPlain } from "../values/plain.ts";
import { runAsync, runSync, wait } from "../values/steps.ts";
import { toRepr } from "../values/text.ts";
import { Float } from "../values/value.ts";
import { scanBlocks } from "./blocks.ts";
import { defineMacro } from "./macro.ts";
import { callValue, globalsOf, parseTemplate } from "./template.ts";

const origin = { file: "model.sql" };

function macrosOf(text) {
  const blocks = scanBlocks(text, { file: "macros.sql" }, ["macro", "test", "materialization"]);
  return Object.fromEntries(blocks.map((block) => [block.name, defineMacro(block)]));
}

function render(text, values = {}, options = {}) {
  return runSync(parseTemplate(text, origin).render(globalsOf(values), options)).text;
}

function errorOf(text, values = {}) {
  try {
    render(text, values);
  } catch (error) {
    if (error instanceof TsdbtError) return error;
    throw error;
  }
  throw new Error("The template rendered");
}

describe("macros", () => {
  test("return a value from any depth, whether as a statement or inside an expression", () => {
    const macros = macrosOf(`
      {% macro find(xs) %}lost{% for x in xs %}{% if x > 1 %}{{ return([x]) }}{% endif %}{% endfor %}{% endmacro %}
      {% macro inline(x) %}{% set y = return(none) if x else 1 %}text{% endmacro %}`);
    expect(render("{{ find([1, 2, 3]) + [0] }} {{ find([]) }} {{ inline(1) }} {{ inline(0) }}", macros)).toBe(
      "[2, 0] lost None text",
    );
  });

  test("end at a return in the call block that they run", () => {
    const macros = macrosOf(`
      {% macro wrap() %}<{{ caller() }}>{% endmacro %}
      {% macro outer() %}a{% call wrap() %}{{ return(1) }}{% endcall %}b{% endmacro %}`);
    expect(render("{{ outer() }}", macros)).toBe("a1b");
  });

  test("see the globals of each caller and never its variables", () => {
    const { show } = macrosOf("{% macro show() %}{{ this }}{{ local }}{% endmacro %}");
    expect(render("{% set local = 1 %}{{ show() }}", { show, this: "a" })).toBe("a");
    expect(render("{{ show() }}", { show, this: "b" })).toBe("b");
  });

  test("are not parsed until they are used", () => {
    const macros = macrosOf("{% macro fine() %}ok{% endmacro %}\n{% macro broken() %}{{ 1 + }}{% endmacro %}");
    expect(render("{{ fine() }}", macros)).toBe("ok");
    expect(errorOf("{{ broken() }}", macros).location).toEqual({ file: "macros.sql", line: 2, column: 28 });
  });

  test("describe themselves, and can be called from outside a template", () => {
    const { positive, mine } = macrosOf(`
      {% test positive(model, floor=0) %}{{ pkg.check(ref(model)) if false }}{{ return(floor + 1) }}{% endtest %}
      {% materialization mine, adapter='postgres', supported_languages=['sql'] %}{% endmaterialization %}`);
    expect(positive.parameters).toEqual(["model", "floor"]);
    expect(positive.calledNames()).toEqual(["ref", "pkg.check", "return"]);
    expect(mine.adapter).toBe("postgres");
    expect(runSync(callValue(positive, ["m"], NO_KEYWORDS, globalsOf({}), origin))).toBe(1);
  });
});

describe("waiting", () => {
  test("runs each query once and in order, through macros, loop conditions and natives that call back", async () => {
    const asked = [];
    const query = native("query", ["sql"], async ([sql]) => asked.push(sql));
    const statement = native("statement", ["caller"], function* ([caller], call) {
      const sql = yield* call.invoke(caller);
      return yield* wait(Promise.resolve(asked.push(sql)));
    });
    const template = parseTemplate(
      "{% for x in 'ab' if query(x) %}{{ twice(x) }}{% endfor %}|{% call statement() %}{{ query('c') }}{% endcall %}",
      origin,
    );
    const macros = macrosOf("{% macro twice(x) %}{{ query(x * 2) }}{% endmacro %}");
    const { text } = await runAsync(template.render(globalsOf({ query, statement, ...macros })));
    expect(asked).toEqual(["a", "aa", "b", "bb", "c", "5"]);
    expect(text).toBe("24|6");
  });

  test("places a failed query at its call and keeps its kind", async () => {
    const query = native("query", [], () => Promise.reject(new TsdbtError("database", "no such table")));
    await expect(
      runAsync(parseTemplate("\n {{ query() }}", origin).render(globalsOf({ query }))),
    ).rejects.toMatchObject({
      code: "database",
      location: { line: 2, column: 5 },
    });
  });

  test("is refused in a synchronous render", () => {
    const query = native("query", [], () => Promise.resolve(1));
    expect(errorOf("{{ query() }}", { query }).hint).toContain("{% if execute %}");
  });
});

describe("places", () => {
  test("output maps back to the text or tag that made it, from the template's origin", () => {
    const text = "select {{ 'a,\\nb' }} x\r\n{%- for i in [1] -%}\r\n  , y{# note #}z{% endfor %}";
    const rendered = runSync(parseTemplate(text, { file: "s.yml", line: 10, column: 5 }).render(globalsOf({})));
    const places = ["s", "b", "x", "y", "z"].map((letter) => rendered.locate(rendered.text.indexOf(letter)));
    expect(places.map(({ line, column }) => `${line}:${column}`)).toEqual(["10:5", "10:12", "10:26", "12:5", "12:16"]);
  });

  test("a native learns where it was called", () => {
    const here = native("here", ["x?"], (_, call) => fromPlain(call.location()));
    expect(render("\n  {{ here(\nhere()) }}", { here }).trim()).toBe("{'file': 'model.sql', 'line': 2, 'column': 6}");
  });

  test("an error in a macro names its line and each call on the way", () => {
    const fail = native("fail", [], () => {
      throw fault("Stopped", "Try again.");
    });
    const macros = macrosOf("{% macro a() %}\n{{ b() }}{% endmacro %}\n{% macro b() %}\n  {{ fail() }}{% endmacro %}");
    expect(errorOf("\n\n{{ a() }}", { fail, ...macros })).toMatchObject({
      code: "template",
      hint: "Try again.",
      location: { file: "macros.sql", line: 4, column: 6 },
      details: ["in b(), called from macros.sql:2", "in a(), called from model.sql:3"],
    });
  });
});

test.each([
  ["{{ reff('a') }}", 4, "'reff' is undefined", "Did you mean 'ref'?"],
  ["{{ dbt_utils.star() }}", 4, "'dbt_utils' is undefined", "tsdbt deps"],
  ["{{ {'name': 1}.nmae.x }}", 16, "has no attribute 'nmae'", "Did you mean 'name'?"],
  ["{{ none.rows[0] }}", 9, "'None' has no attribute 'rows'", "{% if execute %}"],
  ["{{ 1 | lenght }}", 8, "No filter named 'lenght'", "Did you mean 'length'?"],
  ["{{ 'a' + 1 }}", 8, "unsupported operand types for +", "Join text with ~"],
  ["{{ ref(nme='a') }}", 4, "unexpected keyword argument 'nme'", "Did you mean 'name'?"],
  ["{{ ref({{ x }}) }}", 8, "A tag opens inside another tag", "Tags do not nest"],
  ["{{ ref('a' }}", 12, "Expected ',' or ')', but found '}}'", "missing comma, quote or bracket"],
  ["{{ ref('a) }}", 8, "This string is never closed", "End it with '"],
  ["{{ ref(‘a’) }}", 8, "Unexpected character", "straight quotes"],
  ["{% if 1 %}", 4, "This 'if' is never closed", "{% endif %}"],
  ["{% for x in y %}{% endif %}", 20, "Unexpected tag 'endif'", "The 'for' on line 1 needs {% endfor %}"],
  ["{% if 1 %}{% elseif 2 %}{% endif %}", 14, "Unknown tag 'elseif'", "Did you mean 'elif'?"],
  ["{% include 'a.sql' %}", 4, "'include' is not supported", "macro"],
  ["{{ return(1) }}", 4, "outside a macro", "Print the value"],
  ["{{ modules.re.match('(?i:a)b', 'ab') }}", 15, "is not supported", "[aA]"],
])("%s is explained", (text, column, message, hint) => {
  const error = errorOf(text, { ref: native("ref", ["name"], () => null) });
  expect(error.message).toContain(message);
  expect(error.hint).toContain(hint);
  expect(error.location).toEqual({ file: "model.sql", line: 1, column });
});

test.each([
  ["{{ again() }}", "150 nested calls"],
  ["{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}", "150 nested calls"],
  ["{{ range(10 ** 9) }}", "100,000 items"],
  ["{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "5,000,000 loop turns"],
  ["{{ modules.itertools.repeat(1) | list }}", "5,000,000 items"],
  ["{{ [0] * 10 ** 9 }}", "5,000,000 items"],
  ["{{ 'x' * 10 ** 9 }}", "64,000,000 characters"],
  ["{{ '{:999999999}'.format(1) }}", "64,000,000 characters"],
  ["{% for a in range(99) %}{{ 'x' * 10 ** 6 }}{% endfor %}", "64,000,000 characters"],
  ["{{ 9 ** (9 ** 9) }}", "100,000 bits"],
  [`{{ ${"(".repeat(200)}`, "100 levels"],
  [`{{ ${"not ".repeat(50_000)} 1 }}`, "too long"],
  [`{{ 1${" + 1".repeat(50_000)} }}`, "too deeply nested"],
])("runaway template %# is refused", (text, message) => {
  expect(errorOf(text, macrosOf("{% macro again() %}{{ again() }}{% endmacro %}")).message).toContain(message);
});

test("a lenient render lets the template, but not its macros, use undefined names", () => {
  const macros = macrosOf("{% macro strict() %}{{ nothing.here }}{% endmacro %}");
  expect(render("[{{ pkg.later(1)['a'].b }}]", {}, { lenient: true })).toBe("[]");
  expect(() => render("{{ strict() }}", macros, { lenient: true })).toThrow("'nothing' is undefined");
});

test("no value shows a template its JavaScript properties", () => {
  const values = ["''", "1", "1.5", "[]", "()", "{}", "set([])", "range", "range(1)", "namespace()", "modules.re", "m"];
  values.push("modules.datetime.date", "modules.datetime.date.min", "modules.pytz.utc", "modules.re.match('', '')");
  const names = ["constructor", "__proto__", "prototype", "toString", "call", "length", "typeName", "valueOf"];
  const probes = values.flatMap((value) => names.map((name) => `{{ (${value}).${name} }}{{ (${value})['${name}'] }}`));
  expect(render(probes.join(""), macrosOf("{% macro m() %}{% endmacro %}"))).toBe("");
  expect(render("{{ constructor }}{{ __proto__ }}{{ 'constructor' is filter }}")).toBe("False");
});

test("text without Jinja is left exactly as it is", () => {
  expect(render("a\r\n}}\n")).toBe("a\r\n}}\n");
});

test("plain data keeps floats and keys on the way in and out", () => {
  const data = JSON.parse('{"__proto__": [1, 2.5, null]}');
  data.whole = new Float(2);
  expect(toRepr(fromPlain(data))).toBe("{'__proto__': [1, 2.5, None], 'whole': 2.0}");
  expect(Object.entries(toPlain(fromPlain(data)))).toEqual(Object.entries(data));
});
