import { match } from "node:assert";
import type { Benchmark } from "../bench.ts";
import { dbt, PROJECT_FILES, psql, removeTarget } from "./dbt-project.ts";

const COLUMNS = Array.from({ length: 10 }, (_, index) => `c${index}`);

const SOURCES = `version: 2
sources:
  - name: raw
    schema: public
    tables:
      - name: wide
        columns:
${COLUMNS.map(
  (name) => `          - name: ${name}
            data_tests:
              - not_null
              - accepted_values: { arguments: { values: [0, 1, 2, 3, 4], quote: false } }`,
).join("\n")}
`;

export const test: Benchmark = {
  name: "build/test",
  async run(bench) {
    const rows = bench.scaled(3_000_000);
    const dir = bench.folder("project", { ...PROJECT_FILES, "models/sources.yml": SOURCES });
    const database = await bench.database("tested");
    const values = COLUMNS.map((name, index) => `(id + ${index}) % 5 as ${name}`).join(", ");
    await database.query(`create table wide as select id, ${values} from generate_series(1, ${rows}) as id`);
    await database.query("vacuum analyze wide");
    const counts = COLUMNS.flatMap((name) => [`${name} is null`, `${name} not in (0, 1, 2, 3, 4)`]);
    const oneScan = psql(
      ["-c", `select ${counts.map((fails) => `count(*) filter (where ${fails})`).join(", ")} from wide`],
      dir,
      database,
    );
    const clear = { before: () => removeTarget(dir) };
    const timing = await bench.time(bench.tsdbt(["test"], dir, database.env), clear);
    match(timing.output, /20 passed/);
    bench.report({
      job: `test, 20 column tests on ${rows} rows`,
      ...timing,
      peers: [
        { name: "dbt", goal: 5, seconds: await bench.timePeer(dbt(["test"], dir, database), clear) },
        { name: "psql, one scan", seconds: await bench.timePeer(oneScan) },
      ],
    });
  },
};
