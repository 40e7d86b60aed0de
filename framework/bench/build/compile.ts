import type { Benchmark } from "../bench.ts";
import { dbt, removeTarget } from "./dbt-project.ts";
import { layeredProject } from "./layered-models.ts";

export const compile: Benchmark = {
  name: "build/compile",
  async run(bench) {
    const count = bench.scaled(2000);
    const database = await bench.database("compile");
    const dir = bench.folder("project", layeredProject(count));
    const clear = { before: () => removeTarget(dir) };
    bench.report({ job: "--help", ...(await bench.time(bench.tsdbt(["--help"], dir), { runs: 15 })), maxSeconds: 0.1 });

    let compileSeconds = 0;
    for (const [command, goal] of [
      ["parse", 25],
      ["compile", 50],
    ] as const) {
      const timing = await bench.time(bench.tsdbt([command], dir, database.env), clear);
      const seconds = await bench.timePeer(dbt([command], dir, database), clear);
      bench.report({
        job: `${command}, ${count} models and ${count * 2} tests`,
        ...timing,
        peers: [{ name: "dbt", goal, seconds }],
      });
      compileSeconds = timing.seconds;
    }

    const large = bench.folder("large", layeredProject(count * 10));
    const timing = await bench.time(bench.tsdbt(["compile"], large, database.env), {
      before: () => removeTarget(large),
    });
    bench.report({
      job: `compile, ${count * 10} models and ${count * 20} tests`,
      ...timing,
      maxSeconds: compileSeconds * 10,
      maxMb: 1024,
    });
  },
};
