import { TsdbtError } from "../../errors/error.ts";
import type { Crs } from "../read/shapes.ts";
import { METHODS } from "./projection-methods.ts";

/** `KEYWORD["name", 1, 2, CHILD[...]]`, of the WKT 1 that PostGIS stores. */
interface Clause {
  readonly keyword: string;
  readonly values: string[];
  readonly children: Clause[];
}

type Json = Record<string, unknown>;

function parseWkt(text: string): Clause | undefined {
  const open: Clause[] = [{ keyword: "", values: [], children: [] }];
  for (const [token, keyword, quoted] of text.matchAll(/(\w+)\s*\[|"((?:[^"]|"")*)"|\]|[^\s,[\]"]+/g)) {
    if (keyword !== undefined) {
      const clause = { keyword, values: [], children: [] };
      open.at(-1)?.children.push(clause);
      open.push(clause);
    } else if (token === "]") open.pop();
    else open.at(-1)?.values.push(quoted?.replaceAll('""', '"') ?? token);
  }
  return open[0]?.children[0];
}

function all(clause: Clause, keyword: string): Clause[] {
  return clause.children.filter((child) => child.keyword === keyword);
}

function cannotDescribe(what: string): never {
  throw new TsdbtError("data", `The coordinate system cannot be described for GeoParquet: ${what}.`, {
    hint: "Give the export `srid: 4326`, or another common one.",
  });
}

function one(clause: Clause, keyword: string): Clause {
  return all(clause, keyword)[0] ?? cannotDescribe(`it has no ${keyword}`);
}

function identified(clause: Clause): Json {
  const [authority, code] = all(clause, "AUTHORITY")[0]?.values ?? [];
  return { name: clause.values[0], id: code === undefined ? undefined : { authority, code: Number(code) || code } };
}

function unitOf(clause: Clause, type: "AngularUnit" | "LinearUnit"): unknown {
  const [name = "", factor] = one(clause, "UNIT").values;
  if (/^degree/i.test(name)) return "degree";
  return Number(factor) === 1 && type === "LinearUnit" ? "metre" : { type, name, conversion_factor: Number(factor) };
}

/** GeoParquet's coordinates are x and y whatever the axes say, so these only tell which system this is. */
function axesOf(clause: Clause, subtype: string, unit: unknown, usual: string[][]): Json {
  const written = all(clause, "AXIS").map(({ values }) => values);
  const axis = (written.length > 0 ? written : usual).map(([name = "", direction = ""]) => ({
    name,
    abbreviation: /^(lat|lon)/i.test(name) ? name.slice(0, 3) : name.slice(0, 1),
    direction: direction.toLowerCase(),
    unit,
  }));
  return { subtype, axis };
}

function geographic(clause: Clause): Json {
  const datum = one(clause, "DATUM");
  const spheroid = one(datum, "SPHEROID");
  const meridian = one(clause, "PRIMEM");
  const [, radius, inverseFlattening] = spheroid.values.map(Number);
  const size =
    inverseFlattening === 0 ? { radius } : { semi_major_axis: radius, inverse_flattening: inverseFlattening };
  return {
    type: "GeographicCRS",
    ...identified(clause),
    datum: {
      type: "GeodeticReferenceFrame",
      ...identified(datum),
      name: datum.values[0]?.replace("WGS_1984", "World Geodetic System 1984").replaceAll("_", " "),
      ellipsoid: { ...identified(spheroid), ...size },
      prime_meridian: { ...identified(meridian), longitude: Number(meridian.values[1]) },
    },
    coordinate_system: axesOf(clause, "ellipsoidal", unitOf(clause, "AngularUnit"), [
      ["Geodetic latitude", "north"],
      ["Geodetic longitude", "east"],
    ]),
  };
}

function conversionOf(clause: Clause): Json {
  const written = new Map(
    all(clause, "PARAMETER").map(({ values: [name = "", value] }) => [name.toLowerCase(), Number(value)]),
  );
  let projection = one(clause, "PROJECTION").values[0] ?? "";
  // WKT 1 has one name for each of these pairs of methods.
  if (all(clause, "EXTENSION")[0]?.values[1]?.includes("+a=6378137 +b=6378137")) projection = `Web_${projection}`;
  if (projection === "Polar_Stereographic" && Math.abs(written.get("latitude_of_origin") ?? 0) !== 90)
    projection += "_B";
  const method = METHODS.get(projection) ?? cannotDescribe(`its projection is ${projection}`);
  const units = {
    angle: unitOf(one(clause, "GEOGCS"), "AngularUnit"),
    length: unitOf(clause, "LinearUnit"),
    scale: "unity",
  };
  const epsg = (code: number): Json => ({ authority: "EPSG", code });
  return {
    name: clause.values[0],
    method: { name: method.name, id: epsg(method.code) },
    parameters: Object.entries(method.parameters).map(([key, [code, name, measure]]) => ({
      name,
      value: written.get(key) ?? (measure === "scale" ? 1 : 0),
      unit: units[measure],
      id: epsg(code),
    })),
  };
}

function convert(clause: Clause): Json {
  switch (clause.keyword) {
    case "GEOGCS":
      return geographic(clause);
    case "PROJCS":
      return {
        type: "ProjectedCRS",
        ...identified(clause),
        base_crs: geographic(one(clause, "GEOGCS")),
        conversion: conversionOf(clause),
        coordinate_system: axesOf(clause, "Cartesian", unitOf(clause, "LinearUnit"), [
          ["Easting", "east"],
          ["Northing", "north"],
        ]),
      };
    case "VERT_CS":
      return {
        type: "VerticalCRS",
        ...identified(clause),
        datum: { type: "VerticalReferenceFrame", ...identified(one(clause, "VERT_DATUM")) },
        coordinate_system: axesOf(clause, "vertical", unitOf(clause, "LinearUnit"), [["Height", "up"]]),
      };
    case "COMPD_CS":
      return { type: "CompoundCRS", ...identified(clause), components: clause.children.slice(0, 2).map(convert) };
    default:
      return cannotDescribe(`it is a ${clause.keyword}`);
  }
}

/** GeoParquet wants PROJJSON, which PostGIS does not give. */
export function toProjJson({ srid, wkt }: Pick<Crs, "srid" | "wkt">): Json {
  return convert(parseWkt(wkt ?? "") ?? cannotDescribe(`SRID ${srid} has no srtext`));
}
