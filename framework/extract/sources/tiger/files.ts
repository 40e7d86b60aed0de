import { TsdbtError } from "../../../errors/error.ts";
import { TransientError } from "../../http/http.ts";
import type { SourceContext } from "../../source.ts";
import { seriesOf, type Series } from "./layers.ts";
import type { Settings } from "./settings.ts";

export interface TigerFile {
  readonly url: string;
  readonly vintage: number;
  /** Two digits for a state, five for a county, or `us`. */
  readonly area: string;
}

/** The server answers 403 when it is busy. */
export const RETRY_STATUSES = [403];

/** The areas asked for, as FIPS codes of states or counties. None means the whole country. */
export function areasOf({ state = [], county }: Settings, context: SourceContext): string[] {
  const areas = county?.map((code) => {
    if (code.length === 5 ? state.length === 0 || state.includes(code.slice(0, 2)) : state.length === 1) {
      return code.length === 5 ? code : state[0] + code;
    }
    throw new TsdbtError("project", `\`state\` does not tell which state county ${code} is in.`, {
      location: context.locate("county"),
      hint: 'Name one `state`, or write counties with all five digits, such as "17031".',
    });
  });
  return [...new Set(areas ?? state)].sort();
}

/** The files that cover `areas`. Where those are larger than one file, the server's folder listing says which exist. */
export async function filesOf(
  settings: Settings,
  areas: readonly string[],
  context: SourceContext,
): Promise<TigerFile[]> {
  const files: TigerFile[] = [];
  for (const vintage of settings.vintage) {
    const series = seriesOf(settings.layer, vintage, settings.resolution);
    const folder = `${settings.url.replace(/\/+$/, "")}/${series.folder}`;
    const digits = series.scope === "state" ? 2 : 5;
    let codes = series.scope === "us" ? ["us"] : [...new Set(areas.map((area) => area.slice(0, digits)))];
    if (series.scope !== "us" && codes[0]?.length !== digits)
      codes = await listCodes(folder, series, digits, codes, context);
    for (const area of codes) files.push({ url: folder + series.prefix + area + series.suffix, vintage, area });
  }
  return files;
}

async function listCodes(
  folder: string,
  { prefix, suffix }: Series,
  digits: number,
  states: readonly string[],
  context: SourceContext,
): Promise<string[]> {
  const listed = await context.http.text({ url: folder, retryStatuses: RETRY_STATUSES }, (page) => {
    const codes = [...page.matchAll(new RegExp(`${prefix}(\\d{${digits}})${suffix}`, "g"))].map((match) => match[1]!);
    if (codes.length === 0 || !/<\/html>/i.test(page))
      throw new TransientError(`${folder} is not a whole list of files`);
    return [...new Set(codes)].sort();
  });
  const missing = states.find((state) => !listed.some((code) => code.startsWith(state)));
  if (missing !== undefined) {
    throw new TsdbtError("publisher", `${folder} has no files for state ${missing}.`, {
      location: context.locate("state"),
    });
  }
  return listed.filter((code) => states.length === 0 || states.includes(code.slice(0, 2)));
}
