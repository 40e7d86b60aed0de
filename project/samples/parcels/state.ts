// A generated statewide layer and its two tables, with the kinds of defect that the real ones have.
import type { ServedLayer } from "tsdbt/publishers";
import { COUNTIES, digits, inCounty, placeOf, type County, type CountyRow } from "./counties.ts";
import { layerOf, type Fields } from "./layer.ts";
import { LAND_USES, rowAt, rowCount, UNKNOWN_USE } from "./rows.ts";

function stateOnly(fips: string, name: string, lots: number, corner: County["corner"], zip: string): County {
  return { fips, name, lots, corner, bearingDegrees: 3, town: { city: name, zip }, idOf: digits(11), keepsCodes: true };
}

/** Its rows have no FIPS_NR. */
export const ASOTIN = stateOnly("003", "Asotin", 13_600, [-117.08, 46.38], "99402");
export const THURSTON = stateOnly("067", "Thurston", 125_000, [-122.9, 47.0], "98501");

/** The last four stand in for all the other counties. Like the real ones, their file dates are under their names. */
const ALL: readonly County[] = [
  ...Object.values(COUNTIES),
  ASOTIN,
  THURSTON,
  stateOnly("027", "Grays Harbor", 415_000, [-123.8, 46.99], "98520"),
  stateOnly("051", "Pend Oreille", 415_000, [-117.4, 48.3], "99156"),
  stateOnly("055", "San Juan", 415_000, [-123.05, 48.52], "98250"),
  stateOnly("071", "Walla Walla", 415_000, [-118.4, 46.05], "99362"),
];

export const STATE_FILE_DATE = Date.UTC(2026, 1, 7);
const EDITED_AT = Date.UTC(2026, 2, 2);

const codeOf = (county: County): string => String(Number(county.fips));
const domain = (name: string, values: readonly (readonly [unknown, string])[]): object => ({
  type: "codedValue",
  name,
  codedValues: values.map(([code, label]) => ({ code, name: label })),
});

const COUNTY_CODES = ALL.filter((county) => county.keepsCodes).flatMap((county) =>
  LAND_USES.map((use) => [`${codeOf(county)}-${use.county}`, use.label] as const),
);

const PARCEL_FIELDS: Fields<{ readonly county: County; readonly row: CountyRow }> = {
  FIPS_NR: ["String", ({ county }) => (county === ASOTIN ? null : county.fips)],
  COUNTY_NM: [
    "String",
    ({ county }) => codeOf(county),
    domain(
      "County_Name",
      ALL.map((county) => [codeOf(county), county.name]),
    ),
  ],
  PARCEL_ID_NR: ["String", ({ county, row }) => row.id && `${county.fips}-${row.id}`],
  ORIG_PARCEL_ID: ["String", ({ row }) => row.id],
  SITUS_ADDRESS: ["String", ({ row }) => row.address],
  SUB_ADDRESS: ["String", ({ row }) => row.unit],
  SITUS_CITY_NM: ["String", ({ row }) => row.city?.toUpperCase()],
  SITUS_ZIP_NR: ["String", ({ row }) => row.zip],
  LANDUSE_CD: [
    "SmallInteger",
    ({ row }) => row.use.state,
    domain(
      "DOR_Land_Use_Codes",
      LAND_USES.map((use) => [use.state, `${use.state} - ${use.label}`]),
    ),
  ],
  ORIG_LANDUSE_CD: [
    "String",
    ({ county, row }) => (county.keepsCodes && row.use !== UNKNOWN_USE ? `${codeOf(county)}-${row.use.county}` : null),
    domain("County_Unique_Land_Use_Codes", COUNTY_CODES),
  ],
  VALUE_LAND: ["Double", ({ row }) => row.landValue],
  VALUE_BLDG: ["Double", ({ row }) => row.buildingValue],
  DATA_LINK: ["String", ({ county, row }) => `https://assessor.example/${county.fips}/parcel?id=${row.id ?? ""}`],
};

function parcelLayer(scale: number): ServedLayer {
  let count = 0;
  const parts = ALL.map((county) => {
    const [place, start] = [placeOf(county, scale), count];
    count += rowCount(place, "state");
    return { county, place, start };
  });
  return layerOf({
    fields: PARCEL_FIELDS,
    count,
    itemAt(index) {
      const part = parts.findLast(({ start }) => start <= index);
      if (part === undefined) throw new RangeError(`The state's layer has no row ${index}.`);
      return { county: part.county, row: inCounty(part.county, rowAt(part.place, "state", index - part.start)) };
    },
    editedAt: EDITED_AT,
    shapes: { srid: 2927, ringOf: ({ row }) => row.ring },
  });
}

function tableOf<Item>(items: readonly Item[], fields: Fields<Item>): ServedLayer {
  return layerOf({ fields, count: items.length, itemAt: (index) => items[index] as Item, editedAt: EDITED_AT });
}

function fileDateKey(county: County): string {
  if (!county.name.includes(" ")) return codeOf(county);
  return county.name === "Walla Walla" ? county.name : county.name.replace(" ", "");
}

/** Layers 0, 1 and 2 of the state's service. */
export function stateLayers(scale: number): ServedLayer[] {
  return [
    parcelLayer(scale),
    tableOf(ALL, { COUNTY_NM: ["String", fileDateKey], FILE_DATE: ["Date", () => STATE_FILE_DATE] }),
    // The real table's column names are not known, so no model reads it.
    tableOf(COUNTY_CODES, { CODE: ["String", ([code]) => code], CODE_DESC: ["String", ([, label]) => label] }),
  ];
}
