import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { sharedPath, sharedTest } from "../framework/testing/index.ts";
import { philadelphiaSamples } from "./samples/philadelphia/publisher.ts";
import { propertyAt } from "./samples/philadelphia/town.ts";
import { philadelphiaProject } from "./testing/philadelphia-project.ts";

describe("Philadelphia's samples", () => {
  const COUNT = 1200;
  const properties = Array.from({ length: COUNT }, (_, index) => propertyAt(index, COUNT));
  let project;

  beforeAll(async () => {
    project = await philadelphiaProject(philadelphiaSamples(COUNT));
    await project.query(`update source.opa_properties set parcel_number = ' 11000100', year_built = '196Y',
      sale_date = '2021-02-30' where parcel_number = '011000100'`);
    await project.succeed("build", "--warn-error", "--select", "tag:philadelphia");
  });

  test("have the contract's names, and no owner or mailing column", async () => {
    const contract = {
      "core.opa_properties": "property_id",
      "core.opa_assessments": "property_id",
      "core.pwd_parcels": "property_id",
      "derived.tax_year_assessments": "tax_year, property_id, assessed_value",
      "derived.assessment_inputs": "property_id",
      "derived.current_assessments": "property_id, assessed_value",
      "derived.tax_year_assessment_bins": "tax_year, lower_bound, upper_bound, property_count",
      "derived.current_assessment_bins": "lower_bound, upper_bound, property_count",
      "derived.property_tile_info": "property_id, address, geog, current_assessed_value, tax_year_assessed_value",
    };
    for (const [table, columns] of Object.entries(contract))
      expect(await project.query(`select ${columns} from ${table} limit 1`)).toHaveLength(1);
    expect(
      await project.query(
        "select 1 from information_schema.columns where column_name ~ '^(owner[_0-9]|mailing_|state_code)'",
      ),
    ).toEqual([]);
    expect(
      await project.query("select year_built, sale_date from core.opa_properties where property_id = '011000100'"),
    ).toEqual([{ year_built: null, sale_date: null }]);
  });

  test("are valued nearer to their hidden worth than the sample city values them, or say why not", async () => {
    const rows = await project.query(`select assessed_value::int as value, unvalued_reason as reason,
      tax_year_assessed_value::int as city, geometrytype(geog) as shape
      from derived.current_assessments join derived.property_tile_info using (property_id) order by property_id`);
    expect(rows.map(({ reason, city, shape }) => ({ reason, city, shape }))).toEqual(
      properties.map(({ category, isLocated, cityValue, unit }) => ({
        reason: category[0] > 3 ? "not_residential" : isLocated ? null : "no_location",
        city: cityValue,
        shape: unit ? "POINT" : "POLYGON",
      })),
    );
    const error = (name) =>
      rows.reduce((sum, row, at) => sum + (row.reason ? 0 : Math.abs(row[name] / properties[at].worth - 1)), 0);
    expect(error("value")).toBeLessThan(0.7 * error("city"));
  });

  test("keep their values when the city's values and the unusable sales change", async () => {
    const values = () => project.query("select * from derived.current_assessments order by property_id");
    const before = await values();
    await project.query(`update derived.assessment_inputs set city_value = 7 where property_id like '%300'`);
    await project.query(`update derived.assessment_inputs set sale_price = 3 * sale_price
      where sale_price = 1 or sale_price = 4321000 or sale_date > current_date`);
    expect(await project.succeed("run", "--force", "--select", "current_assessments")).toMatch(/Grew \d+ trees/);
    expect(await values()).toEqual(before);
  });

  test("fail the structural tests when bins overlap or lose a property, or a value has no reason", async () => {
    await project.query("update derived.current_assessment_bins set upper_bound = 25001 where lower_bound = 0");
    await project.query("delete from derived.tax_year_assessment_bins where lower_bound = 200000");
    await project.query(
      "update derived.current_assessments set unvalued_reason = null where unvalued_reason = 'no_location'",
    );
    const { output } = await project.run("test", "--select", "tag:philadelphia");
    for (const name of ["bins_partition_current", "bins_partition_tax_year", "every_property_has_a_value"])
      expect(output).toMatch(new RegExp(`FAIL +test ${name}`));
  });

  test("get a reason, not a guess, when there are too few sales", async () => {
    await project.query("update source.opa_properties set sale_price = '1' where parcel_number > '011005000'");
    await project.succeed("build", "--select", "tag:philadelphia");
    expect(await project.query("select 1 from derived.current_assessments where assessed_value is not null")).toEqual(
      [],
    );
  });
});

sharedTest("the city's own file goes through to predictions", async () => {
  const file = readFileSync(sharedPath("data/valuation/philadelphia-opa-properties.csv"), "utf8");
  const project = await philadelphiaProject(philadelphiaSamples(40, () => file));
  await project.succeed("build", "--warn-error", "--select", "tag:philadelphia");
  const [result] = await project.query(`select count(*)::int as properties, count(assessed_value)::int as valued,
    min(left(property_id, 1)) as first_digit, max(valued_on)::text as valued_on, corr(ln(assessed_value), ln(nullif(city_value, 0)))
    from derived.current_assessments join derived.assessment_inputs using (property_id)`);
  expect(result).toMatchObject({ properties: 3531, first_digit: "0", valued_on: expect.stringMatching(/^2022-1[12]/) });
  expect(result.valued).toBeGreaterThan(3000);
  expect(result.corr).toBeGreaterThan(0.8);
});
