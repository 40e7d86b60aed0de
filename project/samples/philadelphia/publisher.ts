import { arcgisPublisher, type Publisher, type ServedLayer } from "tsdbt/publishers";
import { LAST_SALE_YEAR, propertyAt, type SampleProperty } from "./town.ts";

export interface PhiladelphiaSamples {
  readonly publisher: Publisher;
  /** The variables that point the sources at this publisher, once it is served at `url`. */
  envFor(url: string): Record<string, string>;
}

const TAX_YEARS = [5, 4, 3, 2, 1, 0].map((ago) => LAST_SALE_YEAR + 1 - ago);
const PERSONAL = "NOT A REAL PERSON";

const pointOf = ({ corner: [east, north], frontage, depth }: SampleProperty): string =>
  `POINT(${east + frontage / 2} ${north + depth / 2})`;

/** The columns that the models read, padded as the city pads them, and some that must never be stored. */
const PROPERTY_COLUMNS: Readonly<Record<string, (property: SampleProperty) => string | number>> = {
  parcel_number: (it) => it.id,
  location: (it) => it.address,
  unit: (it) => it.unit,
  zip_code: (it) => it.zip,
  // The models know sample data by this text.
  beginning_point: () => "Generated sample data.",
  category_code: (it) => `${it.category[0]} `,
  category_code_description: (it) => it.category[1],
  building_code: (it) => (it.stories === 2 ? "O30  " : "O50  "),
  building_code_new: (it) => (it.yearBuilt < 1945 ? 22 : 23),
  zoning: (it) => (it.category[0] === 1 ? "RSA5" : "RM1"),
  total_livable_area: (it) => it.livableArea || "",
  total_area: (it) => it.frontage * it.depth,
  frontage: (it) => it.frontage,
  depth: (it) => it.depth,
  year_built: (it) => (it.livableArea ? it.yearBuilt : ""),
  interior_condition: (it) => it.condition,
  exterior_condition: (it) => it.condition,
  number_of_bedrooms: (it) => Math.round(it.livableArea / 450),
  number_of_bathrooms: (it) => Math.ceil(it.livableArea / 1200),
  number_stories: (it) => it.stories,
  garage_spaces: (it) => (it.yearBuilt < 1945 ? 0 : 1),
  fireplaces: () => 0,
  quality_grade: () => "C ",
  central_air: (it) => (it.hasCentralAir ? "Y" : "N"),
  basements: (it) => (it.yearBuilt < 1920 ? "D" : ""),
  type_heater: (it) => (it.hasCentralAir ? "A" : "B"),
  general_construction: () => "A ",
  view_type: () => "I",
  market_value: (it) => it.cityValue,
  sale_date: (it) => `${it.sale.date} 00:00:00`,
  sale_price: (it) => it.sale.price,
  book_and_page: (it) => it.sale.deed,
  owner_1: () => PERSONAL,
  mailing_street: () => PERSONAL,
  state_code: () => "PA  ",
  shape: (it) => `SRID=2272;${it.isLocated ? pointOf(it) : "POINT EMPTY"}`,
};

function csvOf(header: string, count: number, linesOf: (property: SampleProperty) => string): string {
  return `${[header, ...Array.from({ length: count }, (_, index) => linesOf(propertyAt(index, count)))].join("\n")}\n`;
}

export function propertiesCsv(count: number): string {
  const values = Object.values(PROPERTY_COLUMNS);
  const header = Object.keys(PROPERTY_COLUMNS).join(",");
  return csvOf(header, count, (property) => values.map((value) => value(property)).join(","));
}

function assessmentsCsv(count: number): string {
  const header = "parcel_number,year,market_value,taxable_land,taxable_building,exempt_land,exempt_building";
  return csvOf(header, count, ({ id, cityValue }) =>
    TAX_YEARS.map((year) => {
      // Values stand for two years at a time.
      const value = Math.round((cityValue * 0.91 ** Math.floor((LAST_SALE_YEAR + 1 - year) / 2)) / 100) * 100;
      return [id, year, value, value / 5, value - value / 5, 0, 0].join(",");
    }).join("\n"),
  );
}

function parcelLayer(count: number): ServedLayer {
  const text = (name: string): { name: string; type: string } => ({ name, type: "esriFieldTypeString" });
  return {
    fields: [{ name: "objectid", type: "esriFieldTypeOID" }, ...["brt_id", "address", "owner1", "owner2"].map(text)],
    geometryType: "esriGeometryPolygon",
    spatialReference: { wkid: 102729, latestWkid: 2272 },
    count,
    lastEditDate: Date.UTC(LAST_SALE_YEAR, 11, 31),
    objectIdAt: (index) => index + 1,
    featureAt(index) {
      const { id, address, unit, corner, frontage, depth } = propertyAt(index, count);
      const [[west, south], east, north] = [corner, corner[0] + frontage, corner[1] + depth];
      return {
        // A condominium's parcel does not carry its units' numbers.
        attributes: { objectid: index + 1, brt_id: unit ? null : id, address, owner1: PERSONAL, owner2: null },
        geometry: { rings: [[corner, [west, north], [east, north], [east, south], corner]] },
      };
    },
  };
}

/** The city's files and parcel service, with generated data. `properties` may give another properties file. */
export function philadelphiaSamples(
  count = 3520,
  properties = (): string => propertiesCsv(count),
): PhiladelphiaSamples {
  const files = new Map([
    ["/philadelphia/opa_properties_public.csv", properties],
    ["/philadelphia/assessments.csv", () => assessmentsCsv(count)],
  ]);
  const parcels = arcgisPublisher({
    "/philadelphia/arcgis/rest/services/PWD_PARCELS/FeatureServer/0": parcelLayer(count),
  });
  return {
    publisher(request) {
      const body = files.get(request.path)?.();
      return body === undefined ? parcels(request) : { headers: { "content-type": "text/csv" }, body };
    },
    envFor: (url) => ({ PHILADELPHIA_FILES_URL: `${url}/philadelphia`, PHILADELPHIA_GIS_URL: `${url}/philadelphia` }),
  };
}
