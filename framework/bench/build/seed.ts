import type { Benchmark } from "../bench.ts";
import { checkSameTables, dbt, PROJECT_FILES, psql, removeTarget } from "./dbt-project.ts";

const COLUMNS = "id integer, name text, amount float8, sold_on date, active boolean, note text";

function seedFile(rows: number): string {
  const line = (id: number): string => {
    const day = new Date(Date.UTC(2020, 0, 1 + (id % 1500))).toISOString().slice(0, 10);
    return `${id},item ${(id * 7919) % 10007},${((id * 37) % 100000) / 100},${day},${id % 3 === 0},${id % 10 === 0 ? '"one, two"' : ""}`;
  };
  return [
    "id,name,amount,sold_on,active,note",
    ...Array.from({ length: rows }, (_, index) => line(index + 1)),
    "",
  ].join("\n");
}

export const seed: Benchmark = {
  name: "build/seed",
  async run(bench) {
    const rows = bench.scaled(200_000);
    const dir = bench.folder("project", { ...PROJECT_FILES, "seeds/items.csv": seedFile(rows) });
    const [ours, theirs, bare] = [
      await bench.database("ours"),
      await bench.database("theirs"),
      await bench.database("bare"),
    ];
    const fresh = (name: string): { before: () => Promise<unknown> } => ({
      before: () => (removeTarget(dir), bench.database(name)),
    });
    const copy = psql(
      ["-c", `create table items (${COLUMNS})`, "-c", "\\copy items from seeds/items.csv csv header"],
      dir,
      bare,
    );
    bench.report({
      job: `seed, ${rows} rows`,
      ...(await bench.time(bench.tsdbt(["seed"], dir, ours.env), fresh("ours"))),
      peers: [
        { name: "dbt", goal: 120, seconds: await bench.timePeer(dbt(["seed"], dir, theirs), fresh("theirs")) },
        { name: "psql", seconds: await bench.timePeer(copy, fresh("bare")) },
      ],
    });
    if (bench.has("dbt")) await checkSameTables(ours, theirs);
  },
};
