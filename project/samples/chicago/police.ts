import type { ServedSocrataDataset } from "tsdbt/publishers";
import { Random } from "../random.ts";
import { fullName, someAddress } from "./city.ts";
import { COORDINATES, coordinatesOf, dataset, pointOf, someTime, times, type Row } from "./dataset.ts";

const CRASH_ID = ["text", "Identifies the crash in the tables of crashes, people and vehicles."] as const;

function crash(index: number, random: Random): Row {
  const isBike = random.chance(0.5);
  const isHurt = random.chance(isBike ? 0.7 : 0.14);
  const harm = !isHurt ? "NO INDICATION OF" : random.chance(0.12) ? "INCAPACITATING" : "NONINCAPACITATING";
  const injury = harm === "INCAPACITATING" && random.chance(0.06) ? "FATAL" : `${harm} INJURY`;
  const address = someAddress(random);
  return {
    crash_record_id: `sample-${index + 1}`,
    crash_date: someTime(random),
    posted_speed_limit: String(random.pick([20, 25, 30, 30, 30, 35])),
    weather_condition: random.pick(["CLEAR", "CLEAR", "CLEAR", "RAIN", "SNOW"]),
    lighting_condition: random.pick(["DAYLIGHT", "DAYLIGHT", "DUSK", "DARKNESS, LIGHTED ROAD"]),
    first_crash_type: isBike ? "PEDALCYCLIST" : random.pick(["REAR END", "TURNING", "ANGLE", "PARKED MOTOR VEHICLE"]),
    street_no: String(address.number),
    street_direction: address.street.direction,
    street_name: address.street.name.toUpperCase(),
    ...(isBike && random.chance(0.15) && { dooring_i: "Y" }),
    most_severe_injury: injury,
    injuries_total: String(Number(isHurt)),
    injuries_fatal: String(Number(injury === "FATAL")),
    injuries_incapacitating: String(Number(injury === "INCAPACITATING INJURY")),
    ...(random.chance(0.995) && { ...coordinatesOf(address), location: pointOf(address) }),
  };
}

/** Crashes, their people and their vehicles. In every fiftieth crash a cyclist was hit, though maybe not first. */
export function crashTables(): ServedSocrataDataset[] {
  const random = new Random(2);
  const crashes = times(2000, (index) => crash(index, random));
  const units = crashes.map(({ crash_record_id, first_crash_type, most_severe_injury }, index) => ({
    id: String(index + 1),
    crash_record_id,
    injury: most_severe_injury,
    kind: first_crash_type === "PEDALCYCLIST" || index % 50 === 0 ? "BICYCLE" : "DRIVER",
  }));
  return [
    dataset(
      { id: "85ca-t3if", name: "Traffic Crashes", description: "Crashes on city streets that the police recorded." },
      {
        crash_record_id: CRASH_ID,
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
        ...COORDINATES,
        location: ["point", "Null where the crash was not located."],
      },
      crashes,
    ),
    dataset(
      { id: "u6pd-qa9d", name: "Traffic Crashes - People", description: "The people in each crash." },
      { person_id: ["text"], person_type: ["text"], crash_record_id: CRASH_ID, injury_classification: ["text"] },
      units.map(({ id, crash_record_id, kind, injury }) => ({
        person_id: `O${id}`,
        person_type: kind,
        crash_record_id,
        injury_classification: injury,
      })),
    ),
    dataset(
      { id: "68nd-jvt3", name: "Traffic Crashes - Vehicles", description: "The vehicles and bikes in each crash." },
      { crash_unit_id: ["number"], crash_record_id: CRASH_ID, unit_type: ["text"] },
      units.map(({ id, crash_record_id, kind }) => ({ crash_unit_id: id, crash_record_id, unit_type: kind })),
    ),
  ];
}

export function crimes(): ServedSocrataDataset {
  const random = new Random(4);
  return dataset(
    { id: "ijzp-q8t2", name: "Crimes", description: "Crimes that were reported to the police." },
    {
      id: ["number"],
      case_number: ["text"],
      date: ["calendar_date", "In Chicago's local time."],
      block: ["text", "The address, with the last digits of its number hidden."],
      primary_type: ["text"],
      description: ["text"],
      location_description: ["text"],
      arrest: ["checkbox"],
      ...COORDINATES,
    },
    times(800, (index) => {
      const address = someAddress(random);
      const [primary_type, description] = random.pick([
        ["MOTOR VEHICLE THEFT", "CYCLE, SCOOTER, BIKE NO VIN"],
        ["THEFT", "RETAIL THEFT"],
        ["CRIMINAL DAMAGE", "TO VEHICLE"],
      ]);
      return {
        id: String(index + 1),
        case_number: `SAMPLE${index + 1}`,
        date: someTime(random),
        block: `${String(address.number).padStart(5, "0").slice(0, 3)}XX ${fullName(address.street).toUpperCase()}`,
        primary_type,
        description,
        location_description: random.pick(["STREET", "SIDEWALK", "ALLEY"]),
        arrest: index % 10 === 0,
        ...(random.chance(0.99) && coordinatesOf(address)),
      };
    }),
  );
}

export function arrests(): ServedSocrataDataset {
  const random = new Random(5);
  return dataset(
    { id: "dpt3-jri9", name: "Arrests", description: "Arrests that the police made." },
    { cb_no: ["number"], case_number: ["text"], arrest_date: ["calendar_date"], charge_1_description: ["text"] },
    times(80, (index) => ({
      cb_no: String(index + 1),
      case_number: `SAMPLE${index * 10 + 1}`,
      arrest_date: someTime(random),
      charge_1_description: "SAMPLE CHARGE",
    })),
  );
}
