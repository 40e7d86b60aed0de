import { quoteLiteral } from "../../database/quote.ts";
import type { ExportJob, Written } from "../job.ts";
import { writeFile } from "../output/file.ts";
import { textOf } from "../read/columns.ts";
import { copyOut } from "../read/copy.ts";
import { readCrs, reprojected } from "../read/shapes.ts";

const OPTIONS = "format csv, encoding 'UTF8'";
const QUOTE = 0x22;
const LINE_FEED = 0x0a;

const FORMULA = quoteLiteral(String.raw`^([\t\r]|\s*[-+=@].)`);
const NEGATIVE_NUMBER = quoteLiteral(String.raw`^\s*-([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`);
/** Looking at the first character spares most values the patterns. */
const FIRST_CODES = Array.from("\t\n\v\f\r -+=@", (character) => character.charCodeAt(0)).join();

/** An apostrophe makes a spreadsheet show text that it would otherwise run. */
function disarmed(text: string): string {
  const plain = `${text} collate "C"`;
  return `case when ascii(${text}) in (${FIRST_CODES}) and ${plain} ~ ${FORMULA} and ${plain} !~ ${NEGATIVE_NUMBER}
    then '''' || ${text} else ${text} end`;
}

export async function writeCsv(job: ExportJob): Promise<Written> {
  const { columns, from, node } = job;
  // The file cannot name a coordinate system, but all its rows must share one.
  for (const column of columns) if (column.kind === "geometry") await readCrs(job, column);
  const header = columns.map(({ name }) => disarmed(`${quoteLiteral(name)}::text`));
  const values = columns.map((column) => {
    const text = textOf(reprojected(column, node.settings.srid));
    const value = column.kind === "text" ? disarmed(text) : text;
    // A null on its own would be a blank line, which readers skip.
    return columns.length === 1 ? `coalesce(${value}, '')` : value;
  });
  return writeFile(job.draft, async (append) => {
    let isQuoted = false;
    function take(bytes: Buffer): number {
      append(bytes);
      let rows = 0;
      for (let at = 0; at < bytes.length; at++) {
        if (bytes[at] === QUOTE) isQuoted = !isQuoted;
        else if (bytes[at] === LINE_FEED && !isQuoted) rows++;
      }
      return rows;
    }
    await copyOut(job, `select ${header.join(", ")}`, OPTIONS, take);
    return { rows: await copyOut(job, `select ${values.join(", ")} from ${from} as source`, OPTIONS, take), notes: [] };
  });
}
