import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createDatabase, sharedPath, sharedTest } from "../testing/index.ts";
import { censusNames } from "./census-names.ts";
import { stageColumns } from "./columns.ts";
import { modelSql } from "./model-files.ts";
import { cleanName } from "./names.ts";
import { quoteIdentifier } from "../database/quote.ts";

const tableOf = (columns) => ({
  columns,
  key: [],
  hasHistory: false,
  isExtracted: false,
  description: "",
  casts: new Map(),
});

test.each([
  ["RackID", "rack_id"],
  ["Community Area", "community_area"],
  ["SHAPE.STArea()", "shape_st_area"],
  ["Shape__Length", "shape_length"],
  ["GEOID20", "geoid20"],
  ["ParcelIDs", "parcel_ids"],
  ["permit_", "permit"],
  ["Owner's Año", "owners_ano"],
  ["% vacant", "pct_vacant"],
  ["2020 Pop", "n_2020_pop"],
  ["Order", "order_"],
  ["人口", "人口"],
  ["../;", "unnamed"],
])("cleans %s to %s", (text, name) => expect(cleanName(text)).toBe(name));

async function runModel(connection, columns, values) {
  const table = tableOf(columns);
  const staged = stageColumns(table);
  const sql = modelSql({ name: "m", sourceName: "s", tableName: "t", table, columns: staged });
  const row = columns.map((column, index) => `$${index + 1}::text as ${quoteIdentifier(column.rawName)}`);
  const [before, after] = sql.split("{{ source('s', 't') }}");
  expect(before + after).not.toContain("{");
  const { rows } = await connection.query(`${before}(select ${row.join()}) as t${after}`, values);
  expect(Object.keys(rows[0])).toEqual(staged.map((column) => column.name));
  return Object.values(rows[0]);
}

test("every keyword of Postgres works as a column, on a line of its own", async () => {
  const connection = await (await createDatabase()).connect();
  const words = (await connection.query("select word from pg_get_keywords()")).rows.map(({ word }) => word);
  const columns = words.map((name) => ({ name, rawName: name, type: "text" }));
  expect(await runModel(connection, columns, words)).toEqual(words);
  const table = tableOf(columns);
  const sql = modelSql({ name: "m", sourceName: "s", tableName: "t", table, columns: stageColumns(table) });
  expect(sql.split("\n").filter((line) => !/^ {4}"?\w+"?( as \w+)?,?$/.test(line))).toEqual([
    "select",
    "from",
    "    {{ source('s', 't') }}",
    "",
  ]);
});

test("any names and labels give SQL that holds no Jinja and returns the values unchanged", async () => {
  const connection = await (await createDatabase()).connect();
  const pieces = fc.constantFrom(
    "{{",
    "{%",
    "{#",
    "}}",
    "'",
    '"',
    "\\",
    "--",
    "/*",
    "$1",
    "$$",
    "\n",
    ";",
    " ",
    "a",
    "A",
    "é",
    "人",
    "1",
  );
  const text = fc.array(pieces, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));
  const property = fc.asyncProperty(
    fc.uniqueArray(text, { minLength: 1, maxLength: 5 }),
    text,
    async (names, label) => {
      const columns = names.map((name) => ({
        name,
        rawName: name,
        type: "text",
        codedValues: [{ code: name, label }],
      }));
      expect(await runModel(connection, columns, names)).toEqual(names.flatMap((name) => [name, label]));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

describe("Census names", () => {
  test.each([
    ["B01001_001E", "SEX BY AGE", "Estimate!!Total:", "sex_by_age_total"],
    ["B01001_003M", "Sex by Age", "Margin of Error!!Total:!!Male:!!Under 5 years", "sex_by_age_male_under_5_years_moe"],
    [
      "B19013_001E",
      "MEDIAN HOUSEHOLD INCOME IN THE PAST 12 MONTHS (IN 2021 INFLATION-ADJUSTED DOLLARS)",
      "Estimate!!Median household income in the past 12 months (in 2021 inflation-adjusted dollars)",
      "median_household_income",
    ],
    [
      "DP02_0126PE",
      "SELECTED SOCIAL CHARACTERISTICS",
      "Percent!!ANCESTRY!!Total population!!Czech",
      "ancestry_czech_dp02_0126_pct",
    ],
    ["C17002_001E", "RATIO OF INCOME", "Estimate!!Total:", "ratio_income_total_c17002_001"],
    ["GEO_ID", "", "Geography", "geo_id"],
  ])("%s is named from its concept and label", (code, concept, label, name) => {
    expect(censusNames({ code, concept, label })[0]).toBe(name);
  });

  sharedTest.each([
    "acs1-2021.group-B17015",
    "acs5-2019-profile.variables",
    "acs5-2009.variables-B01001-B08301-B17001",
  ])("those of %s are unique, fit, and do not depend on one another", (file) => {
    const { variables } = JSON.parse(readFileSync(sharedPath(`data/census/${file}.json`), "utf8"));
    const columns = Object.entries(variables)
      .filter(([code]) => /_\d/.test(code))
      .map(([code, { label, concept }]) => {
        const meta = { census: { role: "measure", code, concept } };
        return { name: code, rawName: code.toLowerCase(), type: "numeric", label, meta };
      });
    const names = stageColumns(tableOf(columns)).map((column) => column.name);
    expect(names).toEqual(columns.map((column) => stageColumns(tableOf([column]))[0].name));
    expect(new Set(names).size).toBe(columns.length);
    expect(names.filter((name) => !/^[a-z]{2}[a-z0-9_]{1,61}$/.test(name))).toEqual([]);
  });
});
