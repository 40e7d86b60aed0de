import { TsdbtError } from "../../../errors/error.ts";
import { readAhead, type Seekable } from "../../formats/input.ts";
import { openTable } from "../../formats/open-table.ts";
import { HttpStatusError } from "../../http/http.ts";
import type { Column, Source, SourceContext, SourceType } from "../../source.ts";
import { archiveIn } from "../file/archive.ts";
import { closeAll, PARALLEL_DOWNLOADS, versionOfAll, type Origin } from "../file/origin.ts";
import { remoteFile } from "../file/remote-file.ts";
import { areasOf, filesOf, RETRY_STATUSES, type TigerFile } from "./files.ts";
import { settings, type Settings } from "./settings.ts";
import { unionOf, type Part, type Union } from "./union.ts";

const NAD83 = 4269;
const FIRST_UTF8_VINTAGE = 2015;
const VINTAGE: Column = { name: "vintage", type: "integer", description: "The year of the TIGER/Line release." };
const STATE: Column = { name: "STATEFP", type: "text", description: "The state's FIPS code." };
const COUNTY: Column = { name: "COUNTYFP", type: "text", description: "The county's FIPS code within its state." };
const KEY = /^(?:GEOID(?:\d\d)?|LINEARID|HYDROID)$/;

export const tiger: SourceType<Settings> = { settings, open: openTiger };

function openTiger(given: Settings, context: SourceContext): Source {
  const areas = areasOf(given, context);
  const keep = given.archive === undefined ? undefined : archiveIn(given.archive, context);
  let files: TigerFile[] | undefined;
  let origins: Origin[] = [];
  let table: Union;

  async function withFiles<T>(work: (files: readonly TigerFile[]) => Promise<T>): Promise<T> {
    try {
      if (files === undefined) {
        files = await filesOf(given, areas, context);
        origins = files.map(({ url }) => remoteFile({ url, keep, retryStatuses: RETRY_STATUSES }, context));
      }
      return await work(files);
    } catch (error) {
      if (!(error instanceof HttpStatusError && error.status === 404)) throw error;
      const hint = "Check that the Census Bureau published this layer for that vintage, state and county.";
      throw new TsdbtError("publisher", error.message, { location: context.locate(), hint });
    }
  }

  return {
    version: (previous) => withFiles(() => versionOfAll(origins, previous)),
    describe: () =>
      withFiles(async (all) => {
        const parts: Part[] = [];
        for await (const zip of readAhead(all.length, PARALLEL_DOWNLOADS, (index) => origins[index]!.open())) {
          parts.push(await partOf(zip!, all[parts.length]!, areas, context));
        }
        table = unionOf(parts);
        const { columns } = table.description;
        const keys = columns.filter(({ name }) => KEY.test(name));
        const publisherKey = keys.length === 1 ? [keys[0]!.name, VINTAGE.name] : undefined;
        return { columns, publisherKey, title: `TIGER/Line ${given.layer}` };
      }),
    read: (request) => table.read(request),
    close: () => closeAll(origins),
  };
}

async function partOf(zip: Seekable, file: TigerFile, areas: readonly string[], context: SourceContext): Promise<Part> {
  const { vintage, area } = file;
  const defaults = { encoding: vintage >= FIRST_UTF8_VINTAGE ? "utf-8" : "latin1", srid: NAD83 };
  const table = await openTable(zip, [], { format: "shapefile", defaults, warn: (message) => context.warn(message) });
  // Decennial layers add their decade to each name.
  const ownName = ({ name }: Column): string | undefined =>
    table.description.columns.find((column) => column.name.replace(/\d\d$/, "") === name)?.name;
  const fromName = area === "us" ? [] : [[STATE, area.slice(0, 2)] as const, [COUNTY, area.slice(2)] as const];
  const constants = [[VINTAGE, vintage] as const, ...fromName.filter(([column, code]) => code && !ownName(column))];

  // A file that covers more than was asked for is narrowed by its own codes.
  const digits = areas[0]?.length ?? 0;
  const isWider = digits > (area === "us" ? 0 : area.length);
  const tested = (isWider ? (digits === 2 ? [STATE] : [STATE, COUNTY]) : []).map((column) => {
    const name = ownName(column);
    if (name !== undefined) return name;
    const setting = column === COUNTY || digits === 5 ? "county" : "state";
    throw new TsdbtError(
      "project",
      `${zip.name} has no ${column.name} column, so it cannot be narrowed to a ${setting}.`,
      {
        location: context.locate(setting),
        hint: `Remove \`${setting}\`, and narrow it in a model with a spatial join.`,
      },
    );
  });
  const keeps: Part["keeps"] = (codes) => !isWider || areas.includes((codes as string[]).join(""));
  return { name: zip.name, table, constants, tested, keeps };
}
