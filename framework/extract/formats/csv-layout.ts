import { TsdbtError } from "../../errors/error.ts";
import { splitRecords, type CsvSyntax } from "./csv-records.ts";
import { filledWidth, refuseTitle, SAMPLE_ROWS, type Sample } from "./header.ts";
import type { TextOptions } from "./text.ts";

export interface CsvOptions extends TextOptions {
  /** By default a `sep=` line names it, or it is whichever of comma, semicolon, tab and bar fits the rows. */
  readonly delimiter?: string | undefined;
  /** Lines above the header. */
  readonly skipRows?: number | undefined;
  /** Keeps empty rows and fills short ones with empty cells, as dbt does with seeds. */
  readonly padRows?: boolean | undefined;
}

export interface CsvLayout extends CsvSyntax {
  /** Where the records start. */
  readonly offset: number;
  readonly line: number;
  /** The file is typed as `id, name`, with spaces that belong to the delimiter. */
  readonly isSpaced: boolean;
}

const DELIMITERS = [",", ";", "\t", "|"];

/** Works out how a file is written from its first part, or all of it if `isWhole`. Undefined if it takes more. */
export function layoutOf(head: string, isWhole: boolean, options: CsvOptions): CsvLayout | undefined {
  const { file } = options;
  const newline = /\r\n?|\n/.exec(head.replace(/"[^"]*"/g, ""))?.[0] === "\r" ? "\r" : "\n";
  const named = /^"?sep=([^\r\n])"?[,;\t ]*(?:\r\n?|\n)/i.exec(head);
  let offset = named?.[0].length ?? 0;
  let line = named ? 2 : 1;
  for (; line <= (options.skipRows ?? 0) && offset < head.length; line++) {
    offset = head.indexOf(newline, offset) + 1 || head.length;
  }
  const sampleWith = (delimiter: string): Sample => {
    const { rows, lines } = splitRecords(head.slice(offset), { delimiter, newline }, line, isWhole);
    const kept = [...rows.keys()].filter((index) => filledWidth(rows[index]!) > 0).slice(0, SAMPLE_ROWS);
    return { rows: kept.map((index) => rows[index]!), lines: kept.map((index) => lines[index]!) };
  };
  const given = options.delimiter ?? named?.[1];
  if (given !== undefined && (given === "" || /["\r\n\uFEFF]/.test(given))) {
    throw new TsdbtError("project", "`delimiter` cannot be empty, a quote or a line break.", { location: { file } });
  }
  const samples = new Map((given === undefined ? DELIMITERS : [given]).map((each) => [each, sampleWith(each)]));
  if (!isWhole && [...samples.values()].every(({ rows }) => rows.length < 2)) return undefined;
  const delimiter = given ?? chooseDelimiter(samples, file);
  if (options.skipRows === undefined) {
    const otherwise = delimiter === "," ? "" : ' If it has one column, set `delimiter: ","`.';
    refuseTitle(samples.get(delimiter)!, file, otherwise);
  }
  // dbt keeps such spaces in the values.
  const isSpaced = given === undefined && !options.padRows && hasSpacedDelimiters(samples.get(delimiter)!);
  return { delimiter, newline, offset, line, isSpaced };
}

function hasSpacedDelimiters({ rows: [header = [], ...rows] }: Sample): boolean {
  const isSpaced = (cell: string): boolean => cell.startsWith(" ");
  return header.length > 1 && header.slice(1).every(isSpaced) && rows.some((row) => row.slice(1).some(isSpaced));
}

/** Removes the spaces after each delimiter outside quotes, from text that starts with a record. */
export function dropSpaces(text: string, { delimiter }: CsvSyntax): string {
  const quotedOrSpaces = String.raw`(?<=^|[${delimiter}\r\n]) *("[^"]*(?:""[^"]*)*"?)|(?<=[${delimiter}]) +`;
  return text.replace(new RegExp(quotedOrSpaces, "g"), "$1");
}

function chooseDelimiter(samples: ReadonlyMap<string, Sample>, file: string): string {
  const fits = [...samples].map(([delimiter, { rows }]) => {
    const headerWidth = rows[0]?.length ?? 0;
    const evenRows = (width: number): number => (width > 1 ? rows.filter((row) => row.length === width).length : 0);
    const belowTitle = rows.slice(-Math.max(2, rows.length - 5));
    const isTable = belowTitle.every((row) => row.length === belowTitle[0]!.length);
    return {
      delimiter,
      rows: rows.length,
      likeHeader: evenRows(headerWidth),
      likeBody: isTable ? evenRows(belowTitle[0]?.length ?? 0) : 0,
    };
  });
  const exact = fits.filter((fit) => fit.rows > 1 && fit.likeHeader === fit.rows);
  if (exact.length > 1) {
    const [first, second] = exact.map((fit) => JSON.stringify(fit.delimiter));
    throw new TsdbtError("data", `Both ${first} and ${second} could separate the columns of this file.`, {
      location: { file, line: 1 },
      hint: `Set \`delimiter: ${first}\` or \`delimiter: ${second}\`.`,
    });
  }
  const score = (fit: (typeof fits)[number]): number => Math.max(fit.likeHeader, fit.likeBody - 0.5);
  return (exact[0] ?? fits.reduce((best, fit) => (score(fit) > score(best) ? fit : best))).delimiter;
}
