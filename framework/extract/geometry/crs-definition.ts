import { createHash } from "node:crypto";

export interface CrsKeys {
  /** Stands for the datum, projection, parameters and units, however they are spelled and rounded. */
  readonly definition: string;
  /** The same with the name, which tells apart systems that are defined alike. */
  readonly named: string;
}

const CLAUSE = /(DATUM|SPHEROID|PRIMEM|UNIT|PROJECTION|PARAMETER)\s*\[\s*"([^"]*)"([^[\]A-DF-Z]*)/g;

/** Short hashes of a coordinate system in Esri's WKT. */
export function crsKeys(wkt: string): CrsKeys {
  // A vertical system may follow the horizontal one, which alone decides the SRID.
  const [horizontal = ""] = wkt.split(/VERT_?CS\s*\[/);
  const terms: string[] = [];
  for (const [, keyword, name = "", list = ""] of horizontal.matchAll(CLAUSE)) {
    const numbers = list.split(",").filter((item) => item.trim() !== "");
    const values = numbers.map((item) => Number(Number(item).toPrecision(8))).join();
    if (keyword === "DATUM" || keyword === "PROJECTION")
      terms.push(plain(name.replace(/^D_/i, "").replace(/^Gauss_Kruger$/i, "Transverse_Mercator")));
    else if (keyword !== "PARAMETER") terms.push(`${keyword}=${values}`);
    // Esri and GDAL give a cone's two standard parallels in opposite orders, which makes no difference.
    else if (values !== "0") terms.push(`${plain(name).replace(/parallel\d$/, "parallel")}=${values}`);
  }
  const definition = terms.sort().join(" ");
  return { definition: hash(definition), named: hash(`${plain(/"([^"]*)"/.exec(wkt)?.[1] ?? "")} ${definition}`) };
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}

function hash(text: string): string {
  return createHash("sha1").update(text).digest("base64url").slice(0, 9);
}
