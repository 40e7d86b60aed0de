import type { PipelineSelection } from "../../pipeline/choose-work.ts";
import type { HistoryOptions } from "../../pipeline/history.ts";
import type { CommandDefinition } from "../command.ts";
import { EXIT } from "../exit-codes.ts";
import { dbtFlag, parseCount, SELECTION_FLAGS } from "../flags.ts";

export const pipeline: CommandDefinition<PipelineSelection & { readonly deploy?: boolean }> = {
  name: "pipeline",
  summary: "extract what is new, then build, test, export and assemble the sites",
  flags: [
    ...SELECTION_FLAGS,
    { spec: "--deploy", description: "then upload the sites to the target's bucket" },
    { spec: "--refresh <selectors...>", description: "read these sources in full, even if unchanged or incremental" },
    { spec: "--skip-extract <selectors...>", description: "use these sources as they are, without asking for news" },
    dbtFlag("-f, --full-refresh", "read every source in full, and rebuild incrementals and seeds from nothing"),
    { spec: "--force", description: "as --force of extract, build and export" },
  ],
  async run({ invocation, options }) {
    const { runPipeline } = await import("../../pipeline/run-pipeline.ts");
    return (await runPipeline(invocation, options, options.deploy ? {} : undefined)) ? EXIT.success : EXIT.failed;
  },
};

export const schedule: CommandDefinition<{ readonly list?: boolean; readonly now?: boolean }> = {
  name: "schedule",
  summary: "run the pipeline at the manifest's cron times, until Ctrl-C",
  flags: [
    { spec: "--list", description: "show each job's next time, and run nothing" },
    { spec: "--now", description: "start with a run for every source" },
  ],
  async run({ invocation, options, host, printTable }) {
    const { readSchedule } = await import("../../pipeline/schedule-settings.ts");
    const { describeJob, formatTime, runSchedule } = await import("../../pipeline/schedule.ts");
    const { launchPipeline } = await import("../launch-pipeline.ts");
    const settings = await readSchedule(invocation);
    if (options.list) {
      const rows = settings.jobs.map((job) => {
        const next = job.next(invocation.startedAt);
        return [describeJob(job), job.pattern, next ? formatTime(next, settings.timezone) : "never"];
      });
      return printTable({ columns: ["job", "cron", "next"], rows });
    }
    await runSchedule(invocation, settings, {
      launch: (selection) => launchPipeline(invocation, host, selection, settings.deploy),
      startsNow: options.now,
    });
  },
};

export const history: CommandDefinition<HistoryOptions & { readonly output: "text" | "json" }> = {
  name: "history",
  summary: "list past runs, or show one with its loads and failures",
  arguments: { "[run]": "the start of a run's id" },
  printsData: true,
  flags: [
    { spec: "--limit <n>", description: "how many runs to show", default: 20, parse: parseCount },
    { spec: "--failed", description: "only runs that failed or were interrupted" },
    { spec: "--source <name>", description: "only runs that asked for this source, or source.table" },
    { spec: "--output <format>", description: "json gives one run a line", choices: ["text", "json"], default: "text" },
  ],
  async run({ invocation, options, args: [id], print, printTable }) {
    const { readHistory } = await import("../../pipeline/history.ts");
    const { loadsTable, runsTable } = await import("../report/history-tables.ts");
    const runs = await readHistory(invocation, { ...options, run: id });
    if (options.output === "json") return runs.forEach((run) => print(JSON.stringify(run)));
    if (runs.length === 0) return print("No runs to show.");
    printTable(runsTable(runs));
    for (const run of id === undefined ? [] : runs) {
      if (run.loads.length > 0) {
        print("");
        printTable(loadsTable(run));
      }
      for (const { node_id: node, message } of run.failures) print(`\n${node}: ${message}`);
    }
  },
};
