import { strictEqual } from "node:assert";
import type { Benchmark } from "../../framework/bench/bench.ts";
import { copyRootProject } from "../root-project.ts";
import { parcelPublisher } from "../samples/parcels/publisher.ts";
import { philadelphiaSamples } from "../samples/philadelphia/publisher.ts";
import { serveSamples } from "../samples/serve.ts";

export const philadelphia: Benchmark = {
  name: "project/philadelphia",
  async run(bench) {
    const count = bench.scaled(580_000);
    const dir = bench.folder("project");
    copyRootProject(dir);
    const database = await bench.database("philadelphia", { postgis: true });
    const samples = await serveSamples(parcelPublisher(0), philadelphiaSamples(count));
    const run = (command: string): ReturnType<typeof bench.time> =>
      bench.time(bench.tsdbt(command.split(" "), dir, { ...database.env, ...samples.env }), { runs: 1 });
    try {
      await run("extract --select source:philadelphia.opa_properties");
      await run("run --select +assessment_inputs");
      const timing = await run("run --select current_assessments");
      const [result] = await database.query<{ properties: number; valued: number }>(
        "select count(*)::int as properties, count(assessed_value)::int as valued from derived.current_assessments",
      );
      strictEqual(result?.properties, count);
      bench.report({
        job: `philadelphia: train, predict and publish ${count} properties`,
        ...timing,
        maxSeconds: 120,
        maxMb: 2000,
        note: `${result.valued} have a value. ${/Grew .*/.exec(timing.output)?.[0] ?? "Nothing was trained."}`,
      });
    } finally {
      await samples.close();
    }
  },
};
