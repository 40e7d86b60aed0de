// Generated counties, under the real layers' field names and coordinate systems.
import type { ServedLayer } from "tsdbt/publishers";
import { fromDegrees, layerOf, type Fields, type Srid } from "./layer.ts";
import { LOTS_PER_NEIGHBOURHOOD, type Place } from "./lots.ts";
import { rowAt, rowCount, type Row } from "./rows.ts";

/** A county as the state's layer has it. */
export interface County {
  readonly fips: string;
  readonly name: string;
  /** About as many as the real county has. */
  readonly lots: number;
  readonly corner: readonly [longitude: number, latitude: number];
  readonly bearingDegrees: number;
  readonly town?: { readonly city: string; readonly zip: string };
  readonly idOf: (parcelNumber: number) => string;
  /** Whether the state keeps the county's own land use codes, without which no crosswalk can be derived. */
  readonly keepsCodes: boolean;
}

/** A county that publishes a layer of its own. */
export interface PublishingCounty extends County {
  readonly service: string;
  readonly srid: Srid;
  readonly fields: Fields<CountyRow>;
}

export interface CountyRow extends Row {
  readonly id: string | null;
  readonly city: string | null;
  readonly zip: string | null;
}

export const COUNTY_EDITED_AT = Date.UTC(2026, 7, 14, 9);

export const digits =
  (length: number) =>
  (parcelNumber: number): string =>
    String(parcelNumber).padStart(length, "0");

/** Owners' and taxpayers' fields, which an extract must never ask for. */
const personal = (...names: string[]): Fields<CountyRow> =>
  Object.fromEntries(names.map((name) => [name, ["String", () => "GENERATED PERSONAL DATA"]]));

const MAILING = ["NAME", "LINE1", "LINE2", "LINE3", "CITY", "STATE", "ZIP"];

export const COUNTIES = {
  king: {
    fips: "033",
    name: "King",
    lots: 631_000,
    corner: [-122.36, 47.67],
    bearingDegrees: 2,
    town: { city: "Seattle", zip: "98103-4021" },
    idOf: digits(10),
    keepsCodes: true,
    service: "PARCEL_ADDRESS_PUB_AREA_3069",
    srid: 2926,
    fields: {
      PIN: ["String", (row) => row.id],
      ADDR_FULL: ["String", (row) => row.address.toUpperCase()],
      UNIT_NUM: ["String", (row) => row.unit],
      CTYNAME: ["String", (row) => row.city],
      ZIP5: ["String", (row) => row.zip?.split("-")[0]],
      PLUS4: ["String", (row) => row.zip?.split("-")[1] ?? " "],
      PREUSE_CODE: ["SmallInteger", (row) => row.use.county],
      PREUSE_DESC: ["String", (row) => row.use.label],
      APPRLNDVAL: ["Double", (row) => row.landValue],
      APPR_IMPR: ["Double", (row) => row.buildingValue],
      KCA_ACRES: ["Double", (row) => row.acres],
      ...personal(...["ATTN", "ADDR", "CTYST", "CITY", "STATE", "ZIP"].map((part) => `KCTP_${part}`)),
    },
  },
  pierce: {
    fips: "053",
    name: "Pierce",
    lots: 337_000,
    corner: [-122.49, 47.21],
    bearingDegrees: -9,
    idOf: digits(10),
    keepsCodes: true,
    service: "Tax_Parcels",
    srid: 2927,
    fields: {
      TaxParcelNumber: ["String", (row) => row.id],
      TaxParcelUnit: ["String", (row) => row.unit],
      TaxParcelUnitType: ["String", (row) => row.unit && "Condominium"],
      TaxParcelLevel: ["Double", (row) => (row.isStacked ? 1.5 : 0)],
      Site_Address: ["String", (row) => row.address.toUpperCase()],
      Use_Code: ["String", (row) => String(row.use.county)],
      Landuse_Description: ["String", (row) => row.use.label.toUpperCase()],
      Land_Value: ["Integer", (row) => row.landValue],
      Improvement_Value: ["Integer", (row) => row.buildingValue],
      Land_Acres: ["Double", (row) => row.acres],
      RetiredDate: ["Date", (row) => (row.isRetired ? Date.UTC(2026, 4, 1) : null)],
      ...personal("Delivery_Address", "City_State", "Zipcode"),
    },
  },
  snohomish: {
    fips: "061",
    name: "Snohomish",
    lots: 317_000,
    corner: [-122.22, 47.93],
    bearingDegrees: 5,
    town: { city: "Everett", zip: "98203-1870" },
    idOf: digits(14),
    keepsCodes: true,
    service: "Parcels",
    srid: 3857,
    fields: {
      PARCEL_ID: ["String", (row) => row.id],
      SITUSLINE1: ["String", (row) => row.address.toUpperCase()],
      SITUSUNIT: ["String", (row) => row.unit],
      SITUSCITY: ["String", (row) => row.city?.toUpperCase()],
      SITUSZIP: ["String", (row) => row.zip],
      USECODE: ["String", (row) => `${row.use.county} ${row.use.label}`],
      MKLND: ["Double", (row) => row.landValue],
      MKIMP: ["Double", (row) => row.buildingValue],
      TAB_ACRES: ["Double", (row) => row.acres],
      STATUS: ["String", (row) => (row.isRetired ? null : "A")],
      STACKED: ["String", (row) => (row.isStacked ? "Y" : null)],
      ...personal(...MAILING.flatMap((part) => [`OWNER${part}`, `TAXPR${part}`])),
    },
  },
  spokane: {
    fips: "063",
    name: "Spokane",
    lots: 213_000,
    corner: [-117.43, 47.68],
    bearingDegrees: 14,
    town: { city: "Spokane", zip: "99205--" },
    idOf: (parcelNumber) => digits(9)(parcelNumber).replace(/\d{4}$/, ".$&"),
    keepsCodes: false,
    service: "Parcels",
    srid: 3857,
    fields: {
      PID_NUM: ["String", (row) => row.id ?? "UNKNOWN"],
      site_address: ["String", (row) => row.address],
      site_apartment: ["String", (row) => row.unit ?? ""],
      site_city: ["String", (row) => row.city],
      site_zip: ["String", (row) => row.zip],
      prop_use_code: ["String", (row) => String(row.use.county)],
      prop_use_desc: ["String", (row) => row.use.label],
      land_value: ["Double", (row) => row.landValue],
      acreage: ["Double", (row) => row.acres],
    },
  },
} satisfies Record<string, PublishingCounty>;

/** At `scale` 1 a county has its real size, and at no scale less than one neighbourhood. */
export function placeOf({ lots, corner, bearingDegrees }: County, scale: number): Place {
  const neighbourhoods = Math.max(1, Math.round((lots * scale) / LOTS_PER_NEIGHBOURHOOD));
  return { origin: fromDegrees(...corner), bearingDegrees, neighbourhoods };
}

export function inCounty({ idOf, town }: County, row: Row): CountyRow {
  const id = row.parcelNumber === null ? null : idOf(row.parcelNumber);
  return { id, city: town?.city ?? null, zip: town ? (row.oddZip ?? town.zip) : null, ...row };
}

/** Each later `edition` is a day newer, and values every building higher. */
export function countyLayer(county: PublishingCounty, scale: number, edition = 0): ServedLayer {
  const place = placeOf(county, scale);
  return layerOf({
    fields: county.fields,
    count: rowCount(place, "county"),
    itemAt(index) {
      const row = rowAt(place, "county", index);
      return inCounty(county, edition === 0 ? row : { ...row, buildingValue: row.buildingValue + 1000 * edition });
    },
    editedAt: COUNTY_EDITED_AT + edition * 86_400_000,
    shapes: { srid: county.srid, ringOf: (row) => row.ring },
  });
}
