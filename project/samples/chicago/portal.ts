// Generated data under the real datasets' ids and field names. No row describes a real place, person or event.
import type { ServedSocrataColumn, ServedSocrataDataset } from "tsdbt/publishers";
import type { ServedBike } from "./bike-index-publisher.ts";
import { AREA_COUNT, areaRing, somewhere, type Position } from "./chicago-map.ts";
import { Random } from "./random.ts";

const PUBLISHED_SECONDS = Date.UTC(2026, 0, 1) / 1000;
const YEAR_SECONDS = 365 * 24 * 3600;

type Columns = Readonly<Record<string, readonly [type: string, description?: string]>>;

function dataset(
  about: { readonly id: string; readonly name: string; readonly description: string },
  columns: Columns,
  rows: ServedSocrataDataset["rows"],
): ServedSocrataDataset {
  return {
    ...about,
    name: `${about.name} (generated sample)`,
    rowsUpdatedAt: PUBLISHED_SECONDS,
    columns: Object.entries(columns).map(([fieldName, [dataTypeName, description]]): ServedSocrataColumn => ({
      fieldName,
      dataTypeName,
      description,
    })),
    rows,
  };
}

function located(pointField: string, [longitude, latitude]: Position): object {
  const point = { type: "Point", coordinates: [longitude, latitude] };
  return { latitude: String(latitude), longitude: String(longitude), [pointField]: point };
}

function secondsInLastYear(random: Random): number {
  return PUBLISHED_SECONDS - 60 * random.integer(1, YEAR_SECONDS / 60);
}

export function communityAreas(): ServedSocrataDataset {
  return dataset(
    { id: "igwz-8jzy", name: "Community Areas", description: "The boundaries of Chicago's community areas." },
    {
      the_geom: ["multipolygon"],
      area_numbe: ["number", "The area's number."],
      community: ["text", "The area's name."],
    },
    Array.from({ length: AREA_COUNT }, (_, index) => ({
      the_geom: { type: "MultiPolygon", coordinates: [[areaRing(index)]] },
      area_numbe: String(index + 1),
      community: `SAMPLE AREA ${index + 1}`,
    })),
  );
}

export function bikeRacks(count = 3000): ServedSocrataDataset {
  const random = new Random(1);
  return dataset(
    { id: "hgdw-64h3", name: "Bike Racks", description: "Places where the city has installed bike racks." },
    {
      the_geom: ["point"],
      location: ["text", "The nearest address."],
      name: ["text"],
      quantity: ["number", "How many racks stand there."],
      type: ["text"],
      latitude: ["number"],
      longitude: ["number"],
    },
    Array.from({ length: count }, (_, index) => ({
      location: `${random.integer(1, 9999)} SAMPLE ST`,
      name: `Sample rack ${index + 1}`,
      quantity: String(random.pick([1, 1, 1, 2, 2, 3, 6])),
      type: random.pick(["Rack", "Rack", "Corral"]),
      ...located("the_geom", somewhere(random)),
    })),
  );
}

export function trafficCrashes(count = 10_000): ServedSocrataDataset {
  const random = new Random(2);
  return dataset(
    { id: "85ca-t3if", name: "Traffic Crashes", description: "Crashes on city streets that the police recorded." },
    {
      crash_record_id: ["text", "Identifies the crash, here and in the tables of people and vehicles."],
      crash_date: ["calendar_date", "In Chicago's local time."],
      posted_speed_limit: ["number", "In miles an hour."],
      weather_condition: ["text"],
      lighting_condition: ["text"],
      first_crash_type: ["text", "What was hit first. PEDALCYCLIST is someone on a bike."],
      street_no: ["number"],
      street_direction: ["text"],
      street_name: ["text"],
      dooring_i: ["text", "Y if a vehicle's door was opened into a cyclist's path."],
      most_severe_injury: ["text"],
      injuries_total: ["number"],
      injuries_fatal: ["number"],
      injuries_incapacitating: ["number"],
      latitude: ["number"],
      longitude: ["number"],
      location: ["point", "Null where the crash was not located."],
    },
    Array.from({ length: count }, (_, index) => crash(index, random)),
  );
}

function crash(index: number, random: Random): ServedSocrataDataset["rows"][number] {
  const isBike = random.chance(0.08);
  const isHurt = random.chance(isBike ? 0.7 : 0.14);
  const harm = !isHurt ? "NO INDICATION OF" : random.chance(0.12) ? "INCAPACITATING" : "NONINCAPACITATING";
  const injury = harm === "INCAPACITATING" && random.chance(0.06) ? "FATAL" : `${harm} INJURY`;
  return {
    crash_record_id: `sample-${index + 1}`,
    crash_date: new Date(secondsInLastYear(random) * 1000).toISOString().slice(0, -1),
    posted_speed_limit: String(random.pick([20, 25, 30, 30, 30, 35])),
    weather_condition: random.pick(["CLEAR", "CLEAR", "CLEAR", "RAIN", "SNOW"]),
    lighting_condition: random.pick(["DAYLIGHT", "DAYLIGHT", "DUSK", "DARKNESS, LIGHTED ROAD"]),
    first_crash_type: isBike ? "PEDALCYCLIST" : random.pick(["REAR END", "TURNING", "ANGLE", "PARKED MOTOR VEHICLE"]),
    street_no: String(random.integer(1, 9999)),
    street_direction: random.pick(["N", "S", "E", "W"]),
    street_name: "SAMPLE ST",
    ...(isBike && random.chance(0.15) && { dooring_i: "Y" }),
    most_severe_injury: injury,
    injuries_total: String(Number(isHurt)),
    injuries_fatal: String(Number(injury === "FATAL")),
    injuries_incapacitating: String(Number(injury === "INCAPACITATING INJURY")),
    ...(random.chance(0.99) && located("location", somewhere(random))),
  };
}

export function stolenBikes(count = 600): ServedBike[] {
  const random = new Random(3);
  return Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    title: `Sample bike ${index + 1}`,
    description: "Generated sample data.",
    serial: `SAMPLE${index + 1}`,
    manufacturer_name: "Sample Cycles",
    frame_colors: [random.pick(["Black", "Blue", "Red", "White"])],
    year: random.integer(2005, 2025),
    status: "stolen",
    date_stolen: secondsInLastYear(random),
    stolen_location: "Chicago, IL",
    stolen_coordinates: somewhere(random)
      .map((degrees) => Number(degrees.toFixed(2)))
      .reverse(),
  }));
}
