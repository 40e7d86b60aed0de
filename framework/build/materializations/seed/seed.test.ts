import { expect, test } from "vitest";
import { createProject, PROFILES_YML } from "../../../testing/index.ts";

const configured = (config) => `name: demo\nseeds: {demo: {s: ${config}}}\n`;

test("a column that dbt's type would damage is widened, and its line brings dbt's type back", async () => {
  const project = await createProject({ "seeds/s.csv": "zip,id,n\n003,9000000000,1\n" });
  const { output } = await project.runInProcess("seed");
  expect(output).toContain("column_types: {zip: integer}");
  expect(output).toContain("Column id is bigint");
  expect(await project.query("select * from s")).toEqual([{ zip: "003", id: "9000000000", n: 1 }]);
  project.write("manifest.yml", configured("{+column_types: {zip: integer}}"));
  await project.runInProcess("seed");
  expect(await project.query("select zip from s")).toEqual([{ zip: 3 }]);
});

test("text arrives as written, and blanks and the word null are null", async () => {
  const project = await createProject({
    "seeds/s.csv": '\uFEFFn,Some Text\r\n1,"a\tb\\N ""c""\r\nd"\r\n2, NULL\r\n3,""\r\n4,\\.\r\n5, é \r\n\r\n',
  });
  await project.runInProcess("seed");
  const rows = await project.query("select * from s order by n");
  expect(rows.map((row) => row["Some Text"])).toEqual(['a\tb\\N "c"\nd', null, null, "\\.", " é "]);
});

test("delimiter, quote_columns and column_types apply", async () => {
  const project = await createProject(
    {
      "manifest.yml": configured(
        `{+delimiter: "|", +quote_columns: false, +column_types: {Geom: "geometry(Point, 4326)"}}`,
      ),
      "seeds/s.csv": "Name|Geom|At\na,b|POINT(1 2)|2024-01-05T10:00:00+02:00\n",
    },
    { postgis: true },
  );
  await project.runInProcess("seed");
  expect(
    await project.query("select name, st_asewkt(geom) as geom, at = timestamptz '2024-01-05 08:00Z' as same from s"),
  ).toEqual([{ name: "a,b", geom: "SRID=4326;POINT(1 2)", same: true }]);
});

test("a value that its declared type refuses is located in the file, and the old rows stay", async () => {
  const project = await createProject({
    "manifest.yml": configured("{+column_types: {n: int}}"),
    "seeds/s.csv": "n,t\n1,a\n",
  });
  await project.runInProcess("seed");
  project.write("seeds/s.csv", 'n,t\n1,"two\nlines"\nx,b\n');
  const { code, output } = await project.runInProcess("seed");
  expect(code).toBe(1);
  expect(output).toContain("seeds/s.csv:4");
  expect(output).toContain("Column n: invalid input syntax");
  expect(await project.query("select t from s")).toEqual([{ t: "a" }]);
});

test("a dbt project's short rows, blank lines and repeated names are read as dbt reads them", async () => {
  const project = await createProject({
    "dbt_project.yml": "name: demo\nprofile: demo\n",
    "profiles.yml": PROFILES_YML,
    "seeds/s.csv": "a,a\n1\n\n2,3\n",
    "seeds/semicolons.csv": "a;b\n1;2\n",
  });
  await project.runInProcess("seed");
  expect(await project.query("select a, a_2 from s order by a")).toEqual([
    { a: 1, a_2: null },
    { a: 2, a_2: 3 },
    { a: null, a_2: null },
  ]);
  expect(await project.query("select * from semicolons")).toEqual([{ a: 1, b: 2 }]);
});

test("values that could be misread stay as written, and the run says why", async () => {
  const project = await createProject({ "seeds/s.csv": "price;day;n\n3,125;01/02/2024;1\n4,500;03/02/2024;n/a\n" });
  const { output } = await project.runInProcess("seed");
  expect(await project.query("select * from s where n = '1'")).toEqual([{ price: "3,125", day: "01/02/2024", n: "1" }]);
  expect(output).toContain("Column price is text: the separators may not mark thousands in 3,125");
  expect(output).toContain("Column day is text: a date must be written like 2024-01-31");
  expect(output).toContain("Column n is text: its first values are of another type than n/a");
});
