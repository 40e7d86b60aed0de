import { cpSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TsdbtError } from "../errors/error.ts";
import { writeManifest } from "../manifest/artifact/manifest-json.ts";
import { createLoading, mistakesOf } from "../testing/load-fixture.ts";
import { buildGraph } from "./graph.ts";
import { selectNodes } from "./select.ts";
import { parseCriterion, parseSelection } from "./selection.ts";
import { loadDeferredRelations } from "./state.ts";
import { wildcardMatcher } from "./wildcard.ts";

// raw.t -> stg -> mart -> top, and side -> mart
const FILES = {
  "manifest.yml": "name: demo\nvars: {days: 3, other: 1}\nsources: [{name: raw, tables: [{name: t}]}]",
  "models/staging/city/stg.sql": "{{ config(tags='daily') }} select {{ outer() }} from {{ source('raw', 't') }}",
  "models/marts/mart.sql":
    "{{ config(materialized='table', tags='daily', meta={'team': 'gis'}) }} {{ ref('stg') }} {{ ref('side') }}",
  "models/marts/top.sql": "{{ ref('mart') }} {% if is_incremental() %} {{ var('days') }} {% endif %}",
  "models/marts/off.sql": "{{ config(enabled=false) }}",
  "seeds/side.csv": "id\n1\n",
  "macros/m.sql":
    "{% macro outer() %}{% if execute %}{{ inner() }}{% endif %}{% endmacro %}{% macro inner() %}1{% endmacro %}",
  "tests/both.sql": "{{ ref('stg') }} {{ ref('mart') }}",
  "models/m.yml": "models: [{name: mart, columns: [{name: id, tests: [{unique: {name: key}}]}]}]",
  "selectors.yml": `selectors:
  - {name: daily, definition: "tag:daily"}
  - name: nightly
    definition:
      union:
        - {method: selector, value: daily}
        - {method: fqn, value: top, parents: true, parents_depth: 1}
        - exclude: [{resource_type: test}, stg]`,
};

async function selectorOn(loading) {
  const project = await loading.load();
  return async (select, options = {}) => {
    const ids = await selectNodes(project, buildGraph(project), loading.invocation, {
      select: select ? [select] : [],
      ...options,
    });
    return [...ids]
      .map((id) => String(project.nodes.get(id).name))
      .sort()
      .join(" ");
  };
}

const selectIn = (files = FILES) => selectorOn(createLoading(files));

test("selects as dbt does", async () => {
  const select = await selectIn();
  const cases = {
    mart: "mart",
    "staging+": "mart stg top",
    "demo.staging.city": "stg",
    "+mart": "mart side stg t",
    "1+mart": "mart side stg",
    "stg+1": "mart stg",
    "@side": "mart side stg t top",
    "tag:daily": "mart stg",
    "tag:da*,marts top": "mart top",
    "marts.*": "mart top",
    "./models/marts/": "mart top",
    "path:models/**/s*.sql": "stg",
    "top.sql": "top",
    "source:raw+1": "stg t",
    "source:demo.raw.t": "t",
    "config.materialized:table": "mart",
    "config.meta.team:gis": "mart",
    "test_type:singular": "both",
    "test_name:unique": "key",
    "resource_type:seed,package:this": "side",
  };
  for (const [selector, names] of Object.entries(cases)) {
    const options = { indirectSelection: "empty", excludeResourceTypes: selector.startsWith("test") ? [] : ["test"] };
    expect([selector, await select(selector, options)]).toEqual([selector, names]);
  }
  expect(await select("", { exclude: ["stg+"] })).toBe("side t");
  expect(await select("", { selector: "nightly" })).toBe("mart top");
});

test.each([
  ["eager", "stg", "both stg"],
  ["cautious", "stg", "stg"],
  ["cautious", "mart", "key mart"],
  ["cautious", "stg mart", "both key mart stg"],
  ["buildable", "stg", "stg"],
  ["buildable", "mart", "both key mart"],
  ["empty", "stg mart", "mart stg"],
])("brings tests along: %s %s", async (indirectSelection, selector, names) => {
  expect(await (await selectIn())(selector, { indirectSelection })).toBe(names);
});

test("refuses an unknown name or path with a suggestion, and warns of any other empty selection", async () => {
  const loading = createLoading(FILES);
  const select = await selectorOn(loading);
  for (const [selector, hint] of Object.entries({
    "mrat+": "'mart'",
    city: "'staging.city'",
    raw: "'source:raw'",
    "models/mart": "'models/marts'",
    "source:raw.u": "'raw.t'",
    "tags:daily": "'tag'",
    "state:new": "--state",
    "@stg+": "both @ and",
    "stg,": "names nothing",
  })) {
    expect(await mistakesOf(() => select(selector))).toEqual([expect.stringContaining(hint)]);
  }
  expect(await mistakesOf(() => select("", { exclude: ["tpo"] }))).toEqual([expect.stringContaining("'top'")]);
  expect(await select("tag:never off z* top,side")).toBe("");
  expect(loading.warnings).toHaveLength(4);
});

describe("against an earlier run", () => {
  async function after(changes, flags = {}) {
    const loading = createLoading(FILES, { state: "before", ...flags });
    const invocation = { ...loading.invocation, flags: {} };
    const earlier = await createLoading(FILES).load();
    writeManifest(earlier, invocation);
    cpSync(earlier.targetDir, join(loading.dir, "before"), { recursive: true });
    for (const [path, text] of Object.entries(changes)) loading.write(path, text);
    return loading;
  }

  test.each([
    ["nothing", {}, ""],
    ["a body", { "models/marts/top.sql": "select 2" }, "top"],
    ["a new model", { "models/new.sql": "select 2" }, "new"],
    ["a seed", { "seeds/side.csv": "id\n2\n" }, "side"],
    [
      "a config",
      { "manifest.yml": `${FILES["manifest.yml"]}\nmodels: {demo: {staging: {+materialized: table}}}` },
      "stg",
    ],
    ["a macro that only runs on execution", { "macros/m.sql": FILES["macros/m.sql"].replace("%}1", "%}2") }, "stg"],
    [
      "a var that only an incremental run reads",
      { "manifest.yml": FILES["manifest.yml"].replace("days: 3", "days: 4") },
      "top",
    ],
    ["a var that nothing reads", { "manifest.yml": FILES["manifest.yml"].replace("other: 1", "other: 2") }, ""],
  ])("state:modified after changing %s", async (_, changes, names) => {
    expect(await (await selectorOn(await after(changes)))("state:modified", { indirectSelection: "empty" })).toBe(
      names,
    );
  });

  test("state:modified notices --vars", async () => {
    expect(await (await selectorOn(await after({}, { vars: "days: 9" })))("state:modified")).toBe("top");
  });

  test("result: and source_status: read the other artifacts", async () => {
    const artifact = (result) => JSON.stringify({ metadata: {}, results: [result] });
    const loaded = (time) => artifact({ unique_id: "source.demo.raw.t", max_loaded_at: time });
    const select = await selectorOn(
      await after({
        "before/run_results.json": artifact({ unique_id: "model.demo.top", status: "error" }),
        "before/sources.json": loaded("2024-01-01T00:00:00+00:00"),
        "target/sources.json": loaded("2024-01-02T00:00:00Z"),
      }),
    );
    expect([await select("result:error"), await select("source_status:fresher")]).toEqual(["top", "t"]);
  });

  test("--defer gives the earlier relations", async () => {
    const loading = await after(
      { "manifest.yml": `${FILES["manifest.yml"]}\ntargets: {dev: {schema: mine}}` },
      { defer: true },
    );
    expect(loadDeferredRelations(await loading.load(), loading.invocation).get("model.demo.top")).toMatchObject({
      schema: "public",
      identifier: "top",
    });
  });
});

describe("the grammar", () => {
  const settings = { seed: 20, numRuns: 200 };
  const depth = fc.constantFrom(0, 1, 2, 12, Infinity);
  const digits = (count) => (count === Infinity ? "" : count);
  const print = ({ parentDepth, method, value, childDepth }) =>
    `${parentDepth ? `${digits(parentDepth)}+` : ""}${method}:${value}${childDepth ? `+${digits(childDepth)}` : ""}`;

  test("reads back any term", () => {
    const term = fc.record({
      parentDepth: depth,
      childDepth: depth,
      method: fc.constantFrom("tag", "config.meta.a"),
      value: fc.stringMatching(/^[\w.*/:-]{1,12}$/),
    });
    fc.assert(
      fc.property(term, (each) => {
        expect(parseCriterion(print(each))).toMatchObject({ ...each });
      }),
      settings,
    );
  });

  test("reads any text or says what is wrong with it", () => {
    const check = (text) => {
      try {
        expect(parseSelection([text]).parts).toHaveLength(text.split(" ").filter(Boolean).length);
      } catch (error) {
        expect(error).toBeInstanceOf(TsdbtError);
      }
    };
    fc.assert(fc.property(fc.stringMatching(/^[a1@+:,.*[\] /]{0,12}$/), check), settings);
  });

  test("has spaces unite, commas intersect and --exclude subtract", async () => {
    const select = await selectIn();
    const names = async (...args) => (await select(...args)).split(" ").filter(Boolean);
    const term = fc
      .record({
        parentDepth: depth,
        childDepth: depth,
        method: fc.constant("fqn"),
        value: fc.constantFrom("stg", "side", "marts", "top", "s*"),
      })
      .map(print);
    const property = fc.asyncProperty(term, term, async (a, b) => {
      const [left, right] = [await names(a), await names(b)];
      expect(await names(`${a} ${b}`)).toEqual([...new Set([...left, ...right])].sort());
      expect(await names(`${a},${b}`)).toEqual(left.filter((name) => right.includes(name)));
      expect(await names(a, { exclude: [b] })).toEqual(left.filter((name) => !right.includes(name)));
    });
    await fc.assert(property, settings);
  });

  test("matches wildcards as a regular expression would", () => {
    const pattern = fc
      .array(fc.constantFrom("a", "b", "*", "?", "[ab]", "[!a]", "[a-c]"), { maxLength: 6 })
      .map((parts) => parts.join(""));
    const property = fc.property(pattern, fc.stringMatching(/^[a-d]{0,6}$/), (each, text) => {
      const expression = new RegExp(`^${each.replaceAll("*", ".*").replaceAll("?", ".").replaceAll("!", "^")}$`);
      return wildcardMatcher(each)(text) === expression.test(text);
    });
    fc.assert(property, { ...settings, numRuns: 2000 });
  });
});
