import type { CsvBatch } from "../csv.ts";
import { filledWidth } from "../header.ts";
import { damaged } from "../table.ts";
import { dateText } from "./dates.ts";
import { RichText, type Sheet, type Workbook } from "./workbook.ts";
import { streamXml } from "./xml.ts";

const LAST_COLUMN = 16_384;

/** Streams a sheet's rows that are not empty, as text. A formula gives the value that was saved with it. */
export async function* readSheet({ content }: Sheet, workbook: Workbook): AsyncGenerator<CsvBatch> {
  let batch: CsvBatch = { rows: [], lines: [] };
  let row: string[] = [];
  let line = 0;
  let column = 0;
  let cell: Record<string, string | undefined> = {};
  const inline = new RichText();
  const put = (value: string | undefined): void => {
    if (value === undefined || column < 1 || column > LAST_COLUMN) {
      throw damaged(content.name, `row ${line} has a cell that cannot be read`);
    }
    while (row.length < column) row.push("");
    row[column - 1] = value;
  };
  const chunks = streamXml(content, {
    open(tag, attributes) {
      if (tag === "c") {
        cell = attributes();
        column = cell.r === undefined ? column + 1 : columnOf(cell.r);
      } else if (tag === "row") {
        line = Number(attributes().r ?? line + 1);
        row = [];
        column = 0;
      } else inline.open(tag);
    },
    close(tag, text) {
      if (tag === "v" && text !== "") put(valueOf(text, cell, workbook));
      else if (tag === "is") put(inline.take());
      else if (tag !== "row") inline.close(tag, text);
      else if (filledWidth(row) > 0) {
        batch.rows.push(row);
        batch.lines.push(line);
      }
    },
  });
  for await (const _ of chunks) {
    yield batch;
    batch = { rows: [], lines: [] };
  }
}

function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column;
}

function valueOf(text: string, { t = "n", s }: Record<string, string | undefined>, book: Workbook): string | undefined {
  if (t === "s") return book.strings[Number(text)];
  if (t === "b") return String(text === "1" || text === "true");
  const number = Number(text);
  if (t !== "n" || Number.isNaN(number)) return text;
  const style = book.dateStyles[Number(s ?? 0)];
  // A cell holds a double, written with 17 digits. Its shortest spelling is what was typed.
  return (style && dateText(number, style, book.isFrom1904)) ?? (/^-?\d+$/.test(text) ? text : String(number));
}
