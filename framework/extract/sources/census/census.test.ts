import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cleanUpLater, createProject, sharedPath, sharedTest } from "../../../testing/index.ts";
import { censusPublisher, faultFor, htmlReply, jsonReply, serveLoopback } from "../../../testing/publishers/index.ts";

const KEY = "0123456789abcdef";
const PLACES = [
  { state: "06", county: "001", tract: "400100" },
  { state: "17", county: "031", tract: "010100" },
  { state: "17", county: "031", tract: "010200" },
  { state: "17", county: "043", tract: "840000" },
  { state: "17", county: "031", tract: "010100", "block group": "1" },
];

/** A table of 60 lines, each with an estimate, a margin and an annotation. */
function dataset(labelOf = (line) => `Total:!!Age ${line}`, more = {}) {
  const variables = {};
  for (let line = 1; line <= 60; line++) {
    const code = `B01001_${String(line).padStart(3, "0")}`;
    const shared = { concept: "SEX BY AGE", group: "B01001", predicateType: "int" };
    variables[`${code}E`] = { ...shared, label: `Estimate!!${labelOf(line)}` };
    variables[`${code}M`] = { ...shared, label: `Margin of Error!!${labelOf(line)}` };
    variables[`${code}EA`] = { ...shared, label: `Annotation of Estimate!!${labelOf(line)}`, predicateType: "string" };
  }
  const valueOf = (code, { tract }) =>
    code.endsWith("M") ? "-555555555" : String(Number(tract) + Number(code.slice(7, 10)));
  return { variables, places: PLACES, valueOf, key: KEY, ...more };
}

async function setUp(vintages, settings, options) {
  const datasets = Object.entries(vintages).map(([year, served]) => [`/data/${year}/acs/acs5`, served]);
  const server = await serveLoopback(censusPublisher(Object.fromEntries(datasets)), options);
  cleanUpLater(() => server.close());
  const defaults = { vintage: Object.keys(vintages).map(Number), geography: "tract", within: { state: "17" } };
  const extract = { type: "census", url: server.url, api_key: KEY, retries: 1, ...defaults, ...settings };
  const sources = [{ name: "census", schema: "raw", tables: [{ name: "acs", extract }] }];
  const project = await createProject({ "manifest.yml": JSON.stringify({ name: "demo", sources }) });
  return { server, project, ...(await project.runInProcess("extract")) };
}

const isChunk = ({ parameters }) => parameters.get("get")?.includes(",") ?? false;

test("joins a group's chunks of 50 variables by place, for several vintages and states", async () => {
  const settings = { groups: ["B01001"], within: { state: ["06", "17"] } };
  const { project, server, code, output } = await setUp({ 2021: dataset(), 2022: dataset() }, settings);
  expect(code, output).toBe(0);
  expect(server.requests.filter(isChunk)).toHaveLength(2 * 2 * 3);
  const rows = await project.query(
    "select vintage, state, county, tract, b01001_001e::int as first, b01001_060e::int as last from raw.acs order by 1, 2, 3, 4",
  );
  const expected = (vintage) =>
    PLACES.slice(0, 4).map((place) => ({ vintage, ...place, first: +place.tract + 1, last: +place.tract + 60 }));
  expect(rows).toEqual([...expected(2021), ...expected(2022)]);
});

test("reads single variables and margins for block groups, and never asks for an excluded one", async () => {
  const variables = ["B01001_001E", "B01001_001M", "B01001_002E"];
  const { project, server } = await setUp(
    { 2022: dataset() },
    { variables, geography: "block group", exclude: ["*_002e"] },
  );
  expect(await project.query("select block_group, b01001_001m::int as margin from raw.acs")).toEqual([
    { block_group: "1", margin: -555555555 },
  ]);
  expect(server.requests.at(-1).parameters.get("in")).toBe("state:17 county:*");
  expect(server.requests.map(({ parameters }) => parameters.get("get")).join()).not.toContain("002E");
});

test("keeps apart two meanings of one code, but not two spellings of one label", async () => {
  const later = dataset((line) => (line === 2 ? "Total:!!Cohabiting" : `Total:!!Age ${line}`));
  const earlier = dataset((line) => `Total!!Age ${line}`);
  const { project, output } = await setUp(
    { 2018: earlier, 2019: later },
    { variables: ["B01001_001E", "B01001_002E"] },
  );
  expect(output).toContain("B01001_002E_2019");
  const rows = await project.query(
    "select b01001_001e::int as a, b01001_002e::int as b, b01001_002e_2019::int as c from raw.acs where tract = '010100' order by vintage",
  );
  expect(rows).toEqual([
    { a: 10101, b: 10102, c: null },
    { a: 10101, b: null, c: 10102 },
  ]);
});

test("keeps marks among the numbers, as text", async () => {
  const valueOf = (_code, { tract }) => (tract === "840000" ? "(X)" : "1.50");
  const { project } = await setUp({ 2012: dataset(undefined, { valueOf }) }, { variables: "B01001_001E" });
  expect((await project.query("select b01001_001e as v from raw.acs order by tract")).map(({ v }) => v)).toEqual([
    "1.50",
    "1.50",
    "(X)",
  ]);
});

test.each([
  ["a failed query", () => ({ status: 400, body: "There was an error while running your query." })],
  ["HTML", () => htmlReply("Maintenance")],
  ["a chunk that lacks a place", (_request, reply) => jsonReply(JSON.parse(reply.body).slice(0, -1))],
  ["an empty chunk", () => ({ status: 204 })],
])("asks again after %s", async (_name, fault) => {
  const { project } = await setUp({ 2022: dataset() }, { groups: "B01001" }, { fault: faultFor(1, isChunk, fault) });
  expect(await project.query("select count(b01001_001e)::int as n from raw.acs")).toEqual([{ n: 3 }]);
});

test.each([
  ["no key", { api_key: undefined }, 1, "needs a key"],
  ["a wrong key", { api_key: "not-the-key" }, 1, "refused the key"],
  ["a misspelt variable", { variables: ["B01001_01E"] }, 1, "Did you mean 'B01001_001E'?"],
  ["an unknown group", { groups: ["B01001", "B99999"] }, 1, "has no B99999 in 2022"],
  ["an unknown vintage", { vintage: 1999 }, 1, "does not exist"],
  ["an unknown geography", { geography: "planet" }, 1, "unsupported geography"],
  ["a place that does not exist", { within: { state: "99" } }, 1, "has no tract"],
  ["a code that YAML may have changed", { within: { state: 17 } }, 2, "must be in quotes"],
])("explains %s, and hides the key", async (_name, settings, exitCode, message) => {
  const { code, output } = await setUp({ 2022: dataset() }, { groups: ["B01001"], ...settings });
  expect(output).toContain(message);
  expect(output).not.toMatch(new RegExp(`${KEY}|not-the-key`));
  expect(code).toBe(exitCode);
});

sharedTest.each([
  ["acs5-2010.B17001-states", "state", 52, "b17001_001e", 299856106],
  ["acs5-2012.B15003-states", "state", 52, "b15003_001e", 206776991],
  ["ny-tracts", "tract", 5411, "pct_us_cit_nat_acsmoe_16_20", 23272.48],
])("loads the real response %s", async (name, geography, count, column, sum) => {
  const [header, ...rows] = JSON.parse(readFileSync(sharedPath(`data/census/${name}.data.json`), "utf8"));
  const codes = header.slice(0, header.indexOf("state"));
  const byPlace = new Map(
    rows.map((row) => [Object.fromEntries(header.map((level, at) => [level, row[at]]).slice(codes.length)), row]),
  );
  const served = {
    variables: Object.fromEntries(codes.map((code) => [code, { label: code, predicateType: "float" }])),
    places: [...byPlace.keys()],
    valueOf: (code, place) => byPlace.get(place)[header.indexOf(code)],
  };
  const { project } = await setUp({ 2012: served }, { variables: codes, geography, within: {} });
  expect(await project.query(`select count(*)::int, sum(${column})::float8 from raw.acs`)).toEqual([{ count, sum }]);
});
