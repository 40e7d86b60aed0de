import type { ServedSocrataDataset } from "tsdbt/publishers";
import { Random } from "../random.ts";
import {
  along,
  AREA_COUNT,
  areaRing,
  fullName,
  PUBLISHED_SECONDS,
  someAddress,
  STREETS,
  type Address,
} from "./city.ts";
import { COORDINATES, coordinatesOf, dataset, pointOf, someTime, times, timestampOf } from "./dataset.ts";

const ROUTE_KINDS = [
  "Protected Bike Lane",
  "Bike Lane",
  "Buffered Bike Lane",
  "Marked Shared Lane",
  "Neighborhood Greenway",
];

export function communityAreas(): ServedSocrataDataset {
  return dataset(
    { id: "igwz-8jzy", name: "Community Areas", description: "The boundaries of Chicago's community areas." },
    {
      the_geom: ["multipolygon"],
      area_numbe: ["number", "The area's number."],
      community: ["text", "The area's name."],
    },
    times(AREA_COUNT, (index) => ({
      the_geom: { type: "MultiPolygon", coordinates: [[areaRing(index)]] },
      area_numbe: String(index + 1),
      community: `SAMPLE AREA ${index + 1}`,
    })),
  );
}

export function rackAddresses(): Address[] {
  const random = new Random(1);
  return times(900, () => someAddress(random));
}

export function bikeRacks(): ServedSocrataDataset {
  const random = new Random(6);
  return dataset(
    { id: "hgdw-64h3", name: "Bike Racks", description: "Places where the city has installed bike racks." },
    {
      the_geom: ["point"],
      location: ["text", "The nearest address."],
      name: ["text"],
      quantity: ["number", "How many racks stand there."],
      type: ["text"],
    },
    rackAddresses().map((address, index) => ({
      the_geom: pointOf(address),
      location: `${address.number} ${fullName(address.street)}`,
      name: `Sample rack ${index + 1}`,
      quantity: String(random.pick([1, 1, 1, 2, 2, 3, 6])),
      type: random.pick(["Rack", "Rack", "Corral"]),
    })),
  );
}

export function bikeRoutes(): ServedSocrataDataset {
  const random = new Random(7);
  return dataset(
    { id: "hvv9-38ut", name: "Bike Routes", description: "The city's bikeways." },
    {
      the_geom: ["multiline"],
      street: ["text"],
      f_street: ["text", "The cross street at which it starts."],
      t_street: ["text", "The cross street at which it ends."],
      displayrou: ["text", "The kind of bikeway."],
    },
    STREETS.filter(({ index }) => index % 8 === 2).map((street, index) => {
      const [from, to] = [random.integer(0, 14), street.blocks - random.integer(0, 8)];
      return {
        the_geom: { type: "MultiLineString", coordinates: [[along(street, from), along(street, to)]] },
        street: fullName(street).toUpperCase(),
        f_street: `SAMPLE CROSSING ${from}`,
        t_street: `SAMPLE CROSSING ${to}`,
        displayrou: ROUTE_KINDS[index % ROUTE_KINDS.length],
      };
    }),
  );
}

/** Every fiftieth has no coordinates, and the first of those is on a street that does not exist. */
export function buildingPermits(): ServedSocrataDataset {
  const random = new Random(8);
  return dataset(
    { id: "ydr8-5enu", name: "Building Permits", description: "The building permits that the city has issued." },
    {
      permit_: ["text", "The permit's number."],
      permit_type: ["text"],
      issue_date: ["calendar_date"],
      street_number: ["number"],
      street_direction: ["text"],
      street_name: ["text"],
      reported_cost: ["number", "In dollars, as the applicant estimated it."],
      contact_1_name: ["text"],
      ...COORDINATES,
    },
    times(300, (index) => {
      const address = someAddress(random);
      return {
        permit_: `SAMPLE${index + 1}`,
        permit_type: random.pick(["PERMIT - NEW CONSTRUCTION", "PERMIT - RENOVATION/ALTERATION"]),
        issue_date: someTime(random),
        street_number: String(address.number),
        street_direction: address.street.direction,
        street_name: index === 0 ? "NOWHERE BLVD" : address.street.name.toUpperCase(),
        reported_cost: String(1000 * random.integer(1, 400)),
        contact_1_name: "SAMPLE CONTACT",
        ...(index % 50 !== 0 && coordinatesOf(address)),
      };
    }),
  );
}

export function foodInspections(): ServedSocrataDataset {
  const random = new Random(9);
  return dataset(
    { id: "4ijn-s7e5", name: "Food Inspections", description: "Inspections of places that serve or sell food." },
    {
      inspection_id: ["number"],
      dba_name: ["text", "The name under which it does business."],
      address: ["text"],
      city: ["text"],
      state: ["text"],
      inspection_date: ["calendar_date"],
      results: ["text"],
      ...COORDINATES,
    },
    times(200, (index) => {
      const address = someAddress(random);
      return {
        inspection_id: String(index + 1),
        dba_name: `SAMPLE KITCHEN ${index + 1}`,
        address: `${address.number} ${fullName(address.street).replace(/Ave$/, "Avenue")} `,
        city: "CHICAGO",
        state: "IL",
        inspection_date: someTime(random),
        results: random.pick(["Pass", "Pass", "Pass w/ Conditions", "Fail"]),
        ...(index % 50 !== 0 && coordinatesOf(address)),
      };
    }),
  );
}

export function ctaRidership(): ServedSocrataDataset {
  const random = new Random(10);
  return dataset(
    { id: "6iiy-9s97", name: "CTA Ridership", description: "Boardings of the transit authority's buses and trains." },
    { service_date: ["calendar_date"], bus: ["number"], rail_boardings: ["number"], total_rides: ["number"] },
    times(90, (index) => {
      const [bus, rail] = [random.integer(300_000, 600_000), random.integer(200_000, 450_000)];
      const service_date = timestampOf(PUBLISHED_SECONDS - (index + 1) * 24 * 3600);
      return { service_date, bus: String(bus), rail_boardings: String(rail), total_rides: String(bus + rail) };
    }),
  );
}

export function parcelSales(): ServedSocrataDataset {
  const random = new Random(11);
  return dataset(
    { id: "wvhk-k5uv", name: "Parcel Sales", description: "Sales of parcels in Cook County." },
    {
      row_id: ["text"],
      pin: ["text", "The parcel's number."],
      class: ["text", "The assessor's class of property."],
      sale_date: ["calendar_date"],
      sale_price: ["number", "In dollars."],
      is_multisale: ["checkbox", "The price is for several parcels."],
      seller_name: ["text"],
      buyer_name: ["text"],
    },
    times(200, (index) => ({
      row_id: String(index + 1),
      pin: String(index + 1).padStart(14, "0"),
      class: random.pick(["202", "203", "211", "299"]),
      sale_date: someTime(random),
      sale_price: String(1000 * random.integer(80, 900)),
      is_multisale: random.chance(0.05),
      seller_name: "SAMPLE SELLER",
      buyer_name: "SAMPLE BUYER",
    })),
  );
}
