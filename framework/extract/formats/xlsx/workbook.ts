import { posix } from "node:path";
import { zipMembers } from "../compressed.ts";
import { seekableBuffer, wholeOf, type Input } from "../input.ts";
import { damaged } from "../table.ts";
import { dateStyleOf, type DateStyle } from "./dates.ts";
import { decode, readXml } from "./xml.ts";

export interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  readonly content: Input;
}

export interface Workbook {
  readonly sheets: readonly Sheet[];
  readonly strings: readonly string[];
  /** By a cell's style number. */
  readonly dateStyles: readonly (DateStyle | undefined)[];
  readonly isFrom1904: boolean;
}

export async function openWorkbook(input: Input): Promise<Workbook> {
  const members = await zipMembers(seekableBuffer(input.name, await wholeOf(input)));
  const part = (path: string): Input | undefined =>
    members.find((each) => each.path.toLowerCase() === path.toLowerCase());
  const related = new Map<string | undefined, Input | undefined>();
  await readXml(part("xl/_rels/workbook.xml.rels"), {
    open(_tag, attributes) {
      const { Id, Type = "", Target = "" } = attributes();
      const kind = posix.basename(Type);
      related.set(kind === "worksheet" ? Id : kind, part(posix.resolve("/xl", decode(Target)).slice(1)));
    },
  });
  const sheets: Sheet[] = [];
  let isFrom1904 = false;
  await readXml(part("xl/workbook.xml"), {
    open(tag, attributes) {
      const { name = "", state = "visible", date1904, ...others } = attributes();
      if (date1904 === "1" || date1904 === "true") isFrom1904 = true;
      const id = Object.entries(others).find(([key]) => key.endsWith(":id"))?.[1];
      const content = tag === "sheet" && related.get(id);
      if (content) sheets.push({ name: decode(name), isHidden: state !== "visible", content });
    },
  });
  if (sheets.length === 0) throw damaged(input.name, "it is no Excel workbook with a sheet");
  const strings = await readStrings(related.get("sharedStrings"));
  return { sheets, strings, dateStyles: await readDateStyles(related.get("styles")), isFrom1904 };
}

/** Joins the runs of a string, without the pronunciation that East Asian text may carry. */
export class RichText {
  private text = "";
  private beforePronunciation = "";

  open(tag: string): void {
    if (tag === "rPh") this.beforePronunciation = this.text;
  }

  close(tag: string, text: string): void {
    if (tag === "t") this.text += text;
    else if (tag === "rPh") this.text = this.beforePronunciation;
  }

  take(): string {
    const { text } = this;
    this.text = "";
    return text.replace(/_x([\dA-F]{4})_/g, (_escape, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  }
}

async function readStrings(input: Input | undefined): Promise<string[]> {
  const strings: string[] = [];
  const rich = new RichText();
  await readXml(input, {
    open: (tag) => rich.open(tag),
    close: (tag, text) => (tag === "si" ? strings.push(rich.take()) : rich.close(tag, text)),
  });
  return strings;
}

async function readDateStyles(input: Input | undefined): Promise<(DateStyle | undefined)[]> {
  const codes = new Map<string, string>();
  const styles: (DateStyle | undefined)[] = [];
  let isInCellStyles = false;
  await readXml(input, {
    open(tag, attributes) {
      const { numFmtId = "0", formatCode = "" } = attributes();
      if (tag === "numFmt") codes.set(numFmtId, decode(formatCode));
      else if (tag === "cellXfs") isInCellStyles = true;
      else if (tag === "xf" && isInCellStyles) styles.push(dateStyleOf(Number(numFmtId), codes.get(numFmtId)));
    },
    close: (tag) => (isInCellStyles &&= tag !== "cellXfs"),
  });
  return styles;
}
