import { shapefileOf, zippedShapefile, type SampleShapefile, type ServedCensusDataset } from "tsdbt/publishers";
import { Random } from "../random.ts";
import { along, AREA_COUNT, areaRing, COLUMNS, fullName, rectangle, ROWS, STREETS } from "./city.ts";
import { times } from "./dataset.ts";

const [STATE, COUNTY, PLACE, FACE, ZIP] = ["17", "031", "14000", 1, "60600"];
const [LINE, POLYGON] = [3, 5];
const COMMUTE = "Means of Transportation to Work";
const VEHICLES = "Household Size by Vehicles Available";
const INCOME = "household income in the past 12 months (in 2023 inflation-adjusted dollars)";
const TOO_FEW_SAMPLES = "-666666666";

const VARIABLES: Readonly<Record<string, readonly [concept: string, label: string, low: number, high: number]>> = {
  B01003_001E: ["Total Population", "Total", 2500, 7000],
  B19013_001E: [`Median ${INCOME}`, `Median ${INCOME}`, 25_000, 160_000],
  B08301_001E: [COMMUTE, "Total:", 1200, 2400],
  B08301_018E: [COMMUTE, "Total:!!Bicycle", 0, 120],
  B08201_001E: [VEHICLES, "Total:", 1000, 2200],
  B08201_002E: [VEHICLES, "Total:!!No vehicle available", 50, 800],
};

const tractCode = (index: number): string => String((index + 1) * 100).padStart(6, "0");

export function acsTracts(): ServedCensusDataset {
  return {
    variables: Object.fromEntries(
      Object.entries(VARIABLES).map(([name, [concept, label]]) => [
        name,
        { concept, label: `Estimate!!${label}`, predicateType: "int", group: name.slice(0, 6) },
      ]),
    ),
    places: times(AREA_COUNT, (index) => ({ state: STATE, county: COUNTY, tract: tractCode(index) })),
    valueOf(variable, { tract }) {
      if (variable === "B19013_001E" && tract === tractCode(0)) return TOO_FEW_SAMPLES;
      const [, , low = 0, high = 0] = VARIABLES[variable] ?? [];
      return String(new Random(Number(tract) + high).integer(low, high));
    },
  };
}

function edges(): SampleShapefile {
  const blocks = STREETS.flatMap((street) => times(street.blocks, (block) => ({ street, block })));
  return {
    shapeType: LINE,
    fields: {
      STATEFP: "C2",
      COUNTYFP: "C3",
      TLID: "N10",
      TFIDL: "N10",
      TFIDR: "N10",
      MTFCC: "C5",
      FULLNAME: "C30",
      LFROMADD: "C12",
      LTOADD: "C12",
      RFROMADD: "C12",
      RTOADD: "C12",
      ZIPL: "C5",
      ZIPR: "C5",
    },
    records: blocks.map(({ street, block }, index) => {
      const ranges = [0, 98, 1, 99].map((house) => 100 * (block + 1) + house);
      return {
        parts: [[along(street, block), along(street, block + 1)]],
        values: [STATE, COUNTY, index + 1, FACE, FACE, "S1400", fullName(street), ...ranges, ZIP, ZIP],
      };
    }),
  };
}

/** Zipped shapefiles by their path on the Census Bureau's server. */
export function tigerFiles(vintage: number): Record<string, Uint8Array> {
  const city = [rectangle(0, 0, COLUMNS, ROWS)];
  const layers: [layer: string, area: string, SampleShapefile][] = [
    ["edges", STATE + COUNTY, edges()],
    [
      "faces",
      STATE + COUNTY,
      { shapeType: POLYGON, fields: { TFID: "N10", PLACEFP: "C5" }, records: [{ parts: city, values: [FACE, PLACE] }] },
    ],
    [
      "place",
      STATE,
      {
        shapeType: POLYGON,
        fields: { STATEFP: "C2", PLACEFP: "C5", GEOID: "C7", NAME: "C30" },
        records: [{ parts: city, values: [STATE, PLACE, STATE + PLACE, "Chicago"] }],
      },
    ],
    [
      "roads",
      STATE + COUNTY,
      {
        shapeType: LINE,
        fields: { LINEARID: "C22", FULLNAME: "C30", MTFCC: "C5" },
        records: STREETS.map((street, index) => ({
          parts: [[along(street, 0), along(street, street.blocks)]],
          values: [index + 1, fullName(street), "S1400"],
        })),
      },
    ],
    [
      "tract",
      STATE,
      {
        shapeType: POLYGON,
        fields: { STATEFP: "C2", COUNTYFP: "C3", GEOID: "C11", NAMELSAD: "C30", ALAND: "N14" },
        records: times(AREA_COUNT, (index) => ({
          parts: [areaRing(index)],
          values: [STATE, COUNTY, STATE + COUNTY + tractCode(index), `Sample Tract ${index + 1}`, 9_130_000],
        })),
      },
    ],
  ];
  return Object.fromEntries(
    layers.map(([layer, area, sample]) => {
      const name = `tl_${vintage}_${area}_${layer}`;
      return [`/TIGER${vintage}/${layer.toUpperCase()}/${name}.zip`, zippedShapefile(name, shapefileOf(sample))];
    }),
  );
}
