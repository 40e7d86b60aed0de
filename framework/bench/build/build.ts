import { match } from "node:assert";
import type { Benchmark } from "../bench.ts";
import { checkSameTables, dbt, psql, removeTarget } from "./dbt-project.ts";
import { layeredProject, layeredScript } from "./layered-models.ts";

export const build: Benchmark = {
  name: "build/build",
  async run(bench) {
    const count = bench.scaled(500);
    const dir = bench.folder("project", { ...layeredProject(count), "all.sql": layeredScript(count) });
    const fresh = (name: string) => async (): Promise<void> => {
      removeTarget(dir);
      await bench.database(name);
    };
    const [ours, theirs, bare] = [
      await bench.database("ours"),
      await bench.database("theirs"),
      await bench.database("bare"),
    ];
    const command = bench.tsdbt(["build"], dir, ours.env);
    const clear = { before: () => removeTarget(dir) };

    bench.report({
      job: `build, ${count} tiny models and ${count * 2} tests`,
      ...(await bench.time(command, { before: fresh("ours") })),
      peers: [
        {
          name: "dbt",
          goal: 20,
          seconds: await bench.timePeer(dbt(["build"], dir, theirs), { before: fresh("theirs") }),
        },
        { name: "psql", seconds: await bench.timePeer(psql(["-f", "all.sql"], dir, bare), { before: fresh("bare") }) },
      ],
    });
    if (bench.has("dbt")) await checkSameTables(ours, theirs);

    const again = await bench.time(command, clear);
    match(again.output, new RegExp(`${count * 3} unchanged`));
    const dbtAgain = await bench.timePeer(dbt(["build"], dir, theirs), clear);
    bench.report({
      job: "build again, nothing changed",
      ...again,
      peers: [{ name: "dbt", goal: 50, seconds: dbtAgain }],
    });
    bench.report({
      job: "build --force, replacing every relation",
      ...(await bench.time(bench.tsdbt(["build", "--force"], dir, ours.env), clear)),
      peers: [{ name: "dbt", seconds: dbtAgain }],
    });
    if (bench.has("dbt")) await checkSameTables(ours, theirs);
  },
};
