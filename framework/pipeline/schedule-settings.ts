import { Cron } from "croner";
import * as z from "zod";
import { didYouMean } from "../errors/suggest.ts";
import { readBucket } from "../export/deploy/settings.ts";
import type { Invocation } from "../invocation.ts";
import { checkShape } from "../manifest/check-shape.ts";
import { loadSources } from "../manifest/load-sources.ts";
import type { SourceNode } from "../manifest/nodes.ts";
import { projectError } from "../manifest/problems.ts";
import { renderYaml } from "../manifest/render-yaml.ts";
import { readRoot } from "../manifest/settings/root.ts";
import { within } from "../manifest/yaml.ts";

/** One cron setting. */
export interface Job {
  readonly kind: "pipeline" | "extract" | "full refresh";
  /** Its key under `sources`. */
  readonly source?: string;
  /** The source tables that it is for, as selectors. */
  readonly tables: readonly string[];
  readonly pattern: string;
  /** Its first time after `time`. */
  readonly next: (time: Date) => Date | undefined;
}

export interface Schedule {
  readonly jobs: readonly Job[];
  readonly timezone: string;
  readonly deploy: boolean;
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

const cronShape = z.string().trim().min(1).optional();

export const scheduleShape = z.strictObject({
  cron: cronShape,
  timezone: z.string().refine(isTimeZone, { error: "must be a time zone such as America/Chicago" }).default("UTC"),
  deploy: z.boolean().default(false),
  sources: z.record(z.string(), z.strictObject({ cron: cronShape, full_refresh: cronShape })).default({}),
});

const KINDS = { cron: "extract", full_refresh: "full refresh" } as const;

function nameOf({ sourceName, name }: SourceNode): string {
  return `${sourceName}.${name}`;
}

/** The manifest's `schedule:`. */
export async function readSchedule(invocation: Invocation): Promise<Schedule> {
  const { sources, target } = await loadSources(invocation);
  const { file, scope, problems } = readRoot(invocation);
  const locate = within(file.locate, "schedule");
  const rendered = renderYaml({ value: file.value.schedule ?? {}, locate }, { ...scope, target }, problems);
  const spec = rendered && checkShape(scheduleShape, rendered, { problems, unknownKeys: "error", label: "schedule" });
  if (spec === undefined) throw problems.toError();

  const jobs: Job[] = [];
  function add(job: Omit<Job, "next">, path: readonly string[]): void {
    const hint = 'Give minute, hour, day, month and weekday: "0 6 * * MON" is Mondays at 6:00.';
    try {
      const cron = new Cron(job.pattern, { timezone: spec?.timezone });
      if (cron.nextRun() === null) problems.error(`The time '${job.pattern}' never comes.`, locate(path), hint);
      jobs.push({ ...job, next: (time) => cron.nextRun(time) ?? undefined });
    } catch (error) {
      const why = (error as Error).message.replace(/^\w+: |\.$/g, "");
      problems.error(`'${job.pattern}' is no cron pattern: ${why}.`, locate(path), hint);
    }
  }
  if (spec.cron !== undefined) add({ kind: "pipeline", tables: [], pattern: spec.cron }, ["cron"]);

  const extracted = sources.filter(({ extract }) => extract !== undefined);
  for (const [source, settings] of Object.entries(spec.sources)) {
    const named = extracted.filter((table) => [table.sourceName, nameOf(table)].includes(source));
    if (named.length === 0) {
      const known = extracted.flatMap((table) => [table.sourceName, nameOf(table)]);
      const hint = didYouMean(source, known) ?? "Name it as <source> or <source>.<table>.";
      problems.error(`No source '${source}' has an \`extract:\` block.`, locate(["sources", source], "key"), hint);
    }
    for (const key of ["cron", "full_refresh"] as const) {
      // A table's own setting wins over its source's.
      const own = named.filter((table) => nameOf(table) === source || !spec.sources[nameOf(table)]?.[key]);
      const tables = own.map((table) => `source:${table.packageName}.${nameOf(table)}`);
      const pattern = settings[key];
      if (pattern && tables.length > 0) add({ kind: KINDS[key], source, tables, pattern }, ["sources", source, key]);
    }
  }
  problems.throwIfAny();
  if (jobs.length === 0)
    throw projectError("Nothing is scheduled.", locate([]), 'Add `schedule: {cron: "0 6 * * *"}` to manifest.yml.');
  // Missing keys are better found now than at night.
  if (spec.deploy) readBucket(invocation, target);
  return { jobs, timezone: spec.timezone, deploy: spec.deploy };
}
