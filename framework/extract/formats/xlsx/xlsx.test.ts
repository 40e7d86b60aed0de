import { expect, it } from "vitest";
import { expectDamageNoticed, readFiles } from "../../../testing/files/read-back.ts";
import { zipOf } from "../../../testing/files/zip.ts";

function workbook(sheets, properties = "") {
  const names = Object.keys(sheets);
  const link = (id, type) => `<Relationship Id="${id}" Type="http://x/${type}" Target="${id}.xml"/>`;
  return zipOf({
    "[Content_Types].xml": "<Types/>",
    "xl/workbook.xml": `<workbook><workbookPr ${properties}/>${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join("")}</workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${link("text", "sharedStrings")}${link("styles", "styles")}${names.map((name) => link(name, "worksheet")).join("")}</Relationships>`,
    "xl/text.xml": "<sst><si><r><t>A &amp; </t></r><r><t>B_x000D_&#128512;</t></r><rPh><t>ei</t></rPh></si></sst>",
    "xl/styles.xml":
      '<styleSheet><numFmt numFmtId="164" formatCode="d/m/yyyy h:mm"/><numFmt numFmtId="165" formatCode="[Red]0 &quot;days&quot;"/><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="21"/><xf numFmtId="165"/></cellXfs></styleSheet>',
    ...Object.fromEntries(
      names.map((name) => [
        `xl/${name}.xml`,
        `<worksheet>${sheets[name].map((row) => `<row>${row}</row>`).join("")}</worksheet>`,
      ]),
    ),
  });
}

const text = (...values) => values.map((value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`).join("");
const read = async (bytes, options) => (await readFiles({ "a.xlsx": bytes }, options)).rows;
const TABLE = [text("a", " b "), "", `<c r="B3"><v>2</v></c>`];

it.each([
  ['<c t="s"><v>0</v></c>', "A & B\r😀"],
  ["<c><v>0.10000000000000001</v></c>", "0.1"],
  ["<c><f>1+1</f><v>2</v></c>", "2"],
  ['<c t="b"><v>1</v></c>', "true"],
  ['<c t="e"><v>#N/A</v></c>', "#N/A"],
  ['<c s="1"><v>45351</v></c>', "2024-02-29"],
  ['<c s="1"><v>45351.5</v></c>', "2024-02-29 12:00:00"],
  ['<c s="2"><v>1</v></c>', "1900-01-01 00:00:00"],
  ['<c s="3"><v>0.75</v></c>', "18:00:00"],
  ['<c s="4"><v>3</v></c>', "3"],
])("reads %s as %j", async (cell, a) => {
  expect(await read(workbook({ S: [text("a"), cell] }))).toEqual([{ a }]);
});

it("counts dates from 1904 if the workbook does", async () => {
  expect(await read(workbook({ S: [text("a"), '<c s="1"><v>1</v></c>'] }, 'date1904="1"'))).toEqual([
    { a: "1904-01-02" },
  ]);
});

it("passes over empty sheets, rows and cells, and asks which of several sheets to read", async () => {
  expect(await read(workbook({ Empty: [], S: TABLE }))).toEqual([{ a: null, b: "2" }]);
  const both = workbook({ Notes: [text("x")], Data: TABLE });
  await expect(read(both)).rejects.toMatchObject({ hint: "Set `sheet` to one of: Notes, Data." });
  expect(await read(both, { sheet: "data" })).toHaveLength(1);
});

it("names the setting for a title, and the row of a value without a header", async () => {
  const titled = workbook({ S: [text("Report"), text("a", "b"), text(1, 2)] });
  await expect(read(titled)).rejects.toMatchObject({ hint: expect.stringContaining("skip_rows: 1") });
  expect(await read(titled, { skipRows: 1 })).toEqual([{ a: "1", b: "2" }]);
  await expect(read(workbook({ S: [text("a", "b"), text(1, 2, 3)] }))).rejects.toThrow("Row 2 of 'S'");
});

it("never gives other values when cut or corrupt", () =>
  expectDamageNoticed(workbook({ S: [...TABLE, '<c s="1"><v>45351</v></c><c t="s"><v>0</v></c>'] }), read));
