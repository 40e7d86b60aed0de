import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { CHECK_HEADER } from "../columns/layout.ts";
import { wkbFromPoint } from "../geometry/from-paths.ts";
import { parseGeometry, wkbFromText } from "../geometry/from-text.ts";
import type { ParsedGeometry } from "../geometry/parse-wkt.ts";
import { GeometryError } from "../geometry/wkb-writer.ts";
import type { Cell, Column, ReadRequest } from "../source.ts";
import { ShapeColumn } from "./shape-column.ts";
import { chooseSrid, GEOM, locateGeometryError, type Table, type TableBatch, type TableOptions } from "./table.ts";

/** A column of WKT, EWKT or hex WKB, or two columns of coordinates. */
export type GeometrySetting = string | { readonly x: string; readonly y: string };

const NUMBER = /^[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?$/i;
const COULD_BE_THOUSANDS = /^[-+]?[1-9]\d{0,2},\d{3}$/;

/** Adds `geom` to a table, made from its own columns. Those stay, unless one is itself named `geom`. */
export async function withGeometry(
  table: Table,
  setting: GeometrySetting,
  file: string,
  options: TableOptions,
): Promise<Table> {
  const all = table.description.columns;
  if (all.some((column) => column.type === "geometry")) {
    throw new TsdbtError("project", "`geometry` is set, but the file has shapes of its own.", { location: { file } });
  }
  const isText = typeof setting === "string";
  const parts = (isText ? [setting] : [setting.x, setting.y]).map((name) => findColumn(all, name, file, options));
  const subject = `The geometry in ${parts.map((part) => `'${part.name}'`).join(" and ")}`;
  const first = isText ? await firstGeometry(table, parts[0]!, subject, file) : undefined;
  const srid = chooseSrid(first?.srid || undefined, options, file, `${subject.toLowerCase()} names none`);
  const shapes = (): ShapeColumn => new ShapeColumn(isText ? "Geometry" : "Point", first?.dimensions);
  const replaced = parts.find((part) => part.name.toLowerCase() === GEOM);
  const geom: Column = { ...shapes().column(srid), ...(replaced ? {} : { partOf: parts[0]!.name }) };
  const columns = replaced ? all.with(all.indexOf(replaced), geom) : [...all, geom];

  async function* read(request: ReadRequest): AsyncGenerator<TableBatch> {
    const at = request.columns.indexOf(geom);
    if (at < 0) return yield* table.read(request);
    const inner = replaced ? request.columns.with(at, replaced) : request.columns.toSpliced(at, 1);
    const [x = -1, y = x] = parts.map((part) => inner.indexOf(part));
    if (x < 0 || y < 0) {
      throw new TsdbtError("project", `${subject} would reveal an excluded column.`, {
        location: { file },
        hint: "Remove `geometry`, or exclude `geom` too.",
      });
    }
    const shape = shapes();
    const convert = (row: Cell[]): Buffer | null => {
      if (!isText) return pointOf(textOf(row[x]), textOf(row[y]), srid);
      const text = textOf(row[x]);
      return text === "" ? null : shape.see(wkbFromText(text, srid));
    };
    const retypeColumn: ReadRequest["retypeColumn"] = (name, change) => {
      if (name !== replaced?.name) request.retypeColumn(name, change);
    };
    for await (const batch of table.read({ ...request, columns: inner, retypeColumn })) {
      batch.rows.forEach((row, index) => {
        try {
          const wkb = convert(row);
          if (replaced || row.length <= at) row[at] = wkb;
          else row.splice(at, 0, wkb);
        } catch (error) {
          throw locateGeometryError(error, subject, { file, line: batch.lines?.[index] });
        }
      });
      shape.widen(request);
      yield batch;
    }
  }
  return { description: { ...table.description, columns }, read };
}

function findColumn(columns: readonly Column[], name: string, file: string, options: TableOptions): Column {
  const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "_");
  const found = columns.find((each) => each.name === name) ?? columns.find((each) => plain(each.name) === plain(name));
  if (found) return found;
  const names = columns.map((column) => column.name);
  throw new TsdbtError("project", `\`geometry\` names the column '${name}', which the file lacks.`, {
    location: { file },
    hint: didYouMean(name, names) ?? (options.isDiscreet ? CHECK_HEADER : `Its columns are ${names.join(", ")}.`),
  });
}

async function firstGeometry(
  table: Table,
  column: Column,
  subject: string,
  file: string,
): Promise<ParsedGeometry | undefined> {
  for await (const { rows, lines } of table.read({ columns: [column], addColumn: () => false, retypeColumn() {} })) {
    const index = rows.findIndex((row) => !/^$|EMPTY$/i.test(textOf(row[0])));
    try {
      if (index >= 0) return parseGeometry(textOf(rows[index]![0]));
    } catch (error) {
      throw locateGeometryError(error, subject, { file, line: lines?.[index] });
    }
  }
  return undefined;
}

function textOf(cell: Cell): string {
  if (typeof cell === "string") return cell.trim();
  return cell === null || cell === undefined ? "" : JSON.stringify(cell);
}

function pointOf(x: string, y: string, srid: number): Buffer | null {
  return x === "" || y === "" ? null : wkbFromPoint(coordinateOf(x, srid), coordinateOf(y, srid), srid);
}

function coordinateOf(text: string, srid: number): number {
  if (!NUMBER.test(text)) throw new GeometryError("a coordinate is not a plain number");
  if (!text.includes(",")) return Number(text);
  // EPSG numbers the common systems in degrees from 4000 to 4399, and no degree reaches a thousand.
  if (COULD_BE_THOUSANDS.test(text) && (srid < 4000 || srid > 4399)) {
    throw new GeometryError(
      "the comma in a coordinate could mark decimals or thousands; write it with a point or none",
    );
  }
  return Number(text.replace(",", "."));
}
