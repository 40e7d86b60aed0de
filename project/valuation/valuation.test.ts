import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createFolder, createProject, serverTest } from "../../framework/testing/index.ts";
import { ROOT } from "../root-project.ts";
import { Random } from "../samples/random.ts";
import { Bins } from "./boosting/bins.ts";
import { BoostedTrees } from "./boosting/boosted-trees.ts";
import { Comparables } from "./comparables.ts";
import { parseInputs } from "./inputs.ts";
import { mean, solve } from "./statistics.ts";
import { Valuer } from "./valuer.ts";

/** Prices follow size and place, and are three times as noisy in the east. */
function salesOf(count, seed) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, index) => {
    const [east, north, size] = [random.fraction(), random.fraction(), random.integer(800, 3000)];
    const noise = (east > 0.5 ? 0.3 : 0.1) * (random.fraction() - random.fraction());
    const price = Math.round(200 * size * Math.exp(Math.sin(5 * north) / 2 + noise));
    return {
      id: `${seed}-${index}`,
      longitude: east / 20,
      latitude: north / 20,
      day: 0,
      numbers: [size],
      categories: [],
      price,
    };
  });
}

test("solves positive definite systems", () => {
  const rows = fc.array(fc.array(fc.integer({ min: -9, max: 9 }), { minLength: 4, maxLength: 4 }), { minLength: 1 });
  fc.assert(
    fc.property(rows, (data) => {
      const axes = [0, 1, 2, 3];
      const matrix = axes.map((i) => axes.map((j) => data.reduce((sum, row) => sum + row[i] * row[j], +(i === j))));
      const vector = Float64Array.from(matrix, (row) => row.reduce((sum, value, j) => sum + value * data[0][j], 0));
      solve(Float64Array.from(matrix.flat()), vector, 4);
      vector.forEach((value, j) => expect(value).toBeCloseTo(data[0][j], 6));
    }),
    { seed: 1 },
  );
});

test("trees learn an interaction, and what a missing value means", () => {
  const random = new Random(1);
  const column = (missing) =>
    Float32Array.from({ length: 2001 }, () => (random.chance(missing) ? NaN : random.fraction()));
  const [training, fresh] = [0, 1].map(() => [column(0), column(0), column(0.2)]);
  const truth = ([a, b, c]) =>
    Float64Array.from(a, (_, row) => +(a[row] > 0.3 && b[row] > 0.6) + +Number.isNaN(c[row]));
  const bins = new Bins(training);
  const folds = Uint8Array.from(training[0], (_, row) => row % 5);
  const settings = { maxRounds: 150, depth: 4, rate: 0.2, robustBeyond: 4 };
  const predicted = new BoostedTrees(bins.apply(training), truth(training), folds, settings, random).predict(
    bins.apply(fresh),
  );
  expect(mean(truth(fresh).map((value, row) => Math.abs(value - predicted[row])))).toBeLessThan(0.04);
});

test("no sale of a property is among its own comparables", () => {
  const sales = salesOf(100, 1).flatMap((sale) => [sale, { ...sale, day: 9 }]);
  const comparables = new Comparables(sales, [0]);
  for (const sale of sales) {
    const { indexes, weights } = comparables.of(sale);
    expect(indexes.map((index) => sales[index].id)).not.toContain(sale.id);
    expect(mean(weights) * 40).toBeCloseTo(1);
  }
});

test("intervals hold their share of new prices, and are wider where prices vary more", () => {
  const fresh = salesOf(2000, 3);
  const valuations = new Valuer(salesOf(1200, 2), { traits: [0], coverage: 0.8, seed: 1 }).value(fresh);
  const held = mean(valuations.map(({ low, high }, row) => +(low <= fresh[row].price && fresh[row].price <= high)));
  expect(Math.abs(held - 0.8)).toBeLessThan(0.04);
  const width = (isEast) =>
    mean(valuations.filter((_, row) => fresh[row].longitude > 0.025 === isEast).map(({ low, high }) => high / low - 1));
  expect(width(true)).toBeGreaterThan(1.8 * width(false));
});

test("refuses a feature that reads the price or the official value", () => {
  const base = {
    id: "id",
    price: "ln(paid)::float8",
    date: "day",
    longitude: "x",
    latitude: "y",
    official_value: "roll",
  };
  expect(() => parseInputs({ ...base, numbers: ['"paid" / size'] })).toThrow(/reads 'paid'/);
  expect(() => parseInputs({ ...base, categories: ["ROLL > 5"] })).toThrow(/reads 'roll'/);
  expect(() => parseInputs({ ...base, number: ["size"] })).toThrow(/"number"/);
  expect(parseInputs({ ...base, traits: ["ln(size::float8)"] }).traits).toHaveLength(1);
});

test("the ratio study agrees with figures worked by hand", async () => {
  const project = await createProject({
    "macros/study.sql": readFileSync(join(ROOT, "macros/philadelphia/ratio_study.sql"), "utf8"),
    "models/sales.sql": `select * from (values
      ('a', 100::float8, false, 120, 90, 130, 50::float8), ('b', 200, false, 200, 150, 250, null),
      ('c', 400, false, 280, 250, 300, 0), ('d', 900, true, 90, 80, 99, null)
      ) as t (property_id, sale_price, is_bundled, assessed_value, assessed_value_low, assessed_value_high, official_value)`,
    "models/study.sql": "{{ ratio_study(ref('sales')) }}",
  });
  await project.runInProcess("run");
  const near = (value) => expect.closeTo(value, 6);
  expect(await project.query("select * from study where price_decile is null order by scope, valuer")).toMatchObject([
    {
      sales: 3,
      median_ratio: 1,
      cod: near(50 / 3),
      prd: near(2.9 / 3 / (6 / 7)),
      median_error: near(0.2),
      interval_coverage: near(2 / 3),
    },
    { valuer: "official", sales: 1, median_ratio: 0.5, interval_coverage: null },
    { scope: "with_bundled", sales: 4, median_ratio: near(0.85) },
    { scope: "with_bundled", valuer: "official" },
  ]);
});

serverTest("one command scores a file with other column names", async () => {
  const lines = salesOf(300, 4).map((it, n) => [n, it.price, "2024-05-01", it.longitude, it.latitude, ...it.numbers]);
  const { dir } = createFolder({
    "sales.csv": ["Lot,Paid,Sold,X,Y,Floor Area", ...lines].join("\r\n"),
    "sales.yml": `{ id: lot, price: paid, date: sold, longitude: x, latitude: y, deed: lot, traits: [floor_area],
      hold_out: { where: "lot::int % 6 = 0" } }`,
  });
  const args = ["run", "-s", "score", "--", join(dir, "sales.yml"), join(dir, "sales.csv")];
  const { stdout } = await promisify(execFile)("npm", args, { cwd: ROOT });
  expect(Number(/model +\| single +\| null +\| 50 +\| ([\d.]+)/.exec(stdout)?.[1])).toBeLessThan(12);
});
