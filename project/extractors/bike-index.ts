import { defineExtractor, SourceChangedError, TsdbtError, z } from "tsdbt";
import type { ExtractorReadContext, ExtractorRecord } from "tsdbt";

const settings = z.strictObject({
  url: z.url().default("https://bikeindex.org"),
  /** A place name, or `latitude,longitude`. */
  location: z.string().min(1),
  distance_miles: z.number().positive().default(10),
});

type Context = ExtractorReadContext<z.infer<typeof settings>>;

const columns = {
  id: { type: "bigint", description: "The bike's number at Bike Index." },
  title: "text",
  description: { type: "text", description: "Written by the owner." },
  serial: "text",
  manufacturer_name: "text",
  frame_model: "text",
  frame_colors: "text[]",
  year: "integer",
  status: { type: "text", description: "Such as stolen or impounded." },
  date_stolen: "timestamp with time zone",
  stolen_location: "text",
  url: "text",
  geom: { type: "geometry", geometryType: "Point", srid: 4326, description: "To two decimals, about a kilometre." },
  // These cost one request a bike, which is not made when they are all excluded.
  detail_type_of_cycle: "text",
  detail_updated_at: "timestamp with time zone",
  detail_theft_description: "text",
  detail_locking_description: "text",
  detail_lock_defeat_description: "text",
} as const;

const text = z.string().nullish();
const epochSeconds = z
  .number()
  .transform((seconds) => new Date(seconds * 1000))
  .nullish();

const bikeSchema = z.object({
  id: z.number(),
  title: text,
  description: text,
  serial: text,
  manufacturer_name: text,
  frame_model: text,
  frame_colors: z.array(z.string()).nullish(),
  year: z.number().nullish(),
  status: text,
  date_stolen: epochSeconds,
  stolen_location: text,
  url: text,
  stolen_coordinates: z.tuple([z.number().nullable(), z.number().nullable()]).nullish(),
});

const detailSchema = z.object({
  type_of_cycle: text,
  registration_updated_at: epochSeconds,
  stolen_record: z
    .object({ theft_description: text, locking_description: text, lock_defeat_description: text })
    .nullish(),
});

type Bike = z.infer<typeof bikeSchema>;
type Theft = ExtractorRecord<typeof columns>;

/**
 * Thefts at the same time have no fixed order, so one can slip between two pages. Another pass with another page size
 * puts the boundaries elsewhere. The service gives at most 100.
 */
const PAGE_SIZES = [100, 97, 89, 83];
const MILES_PER_DEGREE = 69;

/** Bikes reported stolen near a place, from Bike Index's version 3 API. */
export default defineExtractor({
  settings,
  columns,
  description: "Bikes that their owners reported stolen to Bike Index.",
  publisherKey: ["id"],

  count: async (context) => (await search(context, 1, 1)).total,

  async *read(context) {
    const wantsDetail = [...context.wanted].some((name) => name.startsWith("detail_"));
    const seen = new Set<number>();
    let expected: number | undefined;
    for (const pageSize of PAGE_SIZES) {
      // The `Link` header offers a next page even past the end, so it is not followed.
      for (let page = 1; seen.size < (expected ?? Infinity); page++) {
        const { bikes, total } = await search(context, page, pageSize);
        if (total !== (expected ??= total)) throw new SourceChangedError("Bike Index's count changed during the read");
        checkNearby(bikes, context);
        const records: Theft[] = [];
        for (const bike of bikes) {
          if (seen.has(bike.id) || records.length === context.limit) continue;
          seen.add(bike.id);
          records.push({ ...theftOf(bike), ...(wantsDetail && (await detailOf(bike.id, context))) });
        }
        yield { records };
        // The second test bounds a server that sends one page for ever.
        if (bikes.length === 0 || (page - 1) * bikes.length >= total) break;
      }
    }
  },
});

function search(
  { http, settings }: Context,
  page: number,
  pageSize: number,
): Promise<{ bikes: Bike[]; total: number }> {
  const { location, distance_miles: distance } = settings;
  const query = { stolenness: "proximity", location, distance, page, per_page: pageSize };
  return http.json({ url: apiUrl(settings.url, "search"), query }, (body, { headers }) => ({
    bikes: z.object({ bikes: z.array(bikeSchema) }).parse(body).bikes,
    total: z.object({ total: z.coerce.number() }).parse(headers).total,
  }));
}

function apiUrl(base: string, path: string): string {
  return `${base.replace(/\/+$/, "")}/api/v3/${path}`;
}

function positionOf(bike: Bike): [longitude: number, latitude: number] | undefined {
  const [latitude, longitude] = bike.stolen_coordinates ?? [];
  return typeof latitude === "number" && typeof longitude === "number" ? [longitude, latitude] : undefined;
}

function theftOf(bike: Bike): Theft {
  const coordinates = positionOf(bike);
  return { ...bike, geom: coordinates && { type: "Point", coordinates } };
}

/** Given a location that it cannot find, the service says nothing and sends every stolen bike in the world. */
function checkNearby(bikes: readonly Bike[], context: Context): void {
  const { location, distance_miles: distance } = context.settings;
  const latitudes = bikes.flatMap((bike) => positionOf(bike)?.[1] ?? []).sort((a, b) => a - b);
  const middle = latitudes[latitudes.length >> 1] ?? 0;
  const far = latitudes.filter((latitude) => Math.abs(latitude - middle) * MILES_PER_DEGREE > 2 * distance + 1);
  if (far.length <= Math.max(1, latitudes.length / 4)) return;
  throw new TsdbtError("publisher", `Bike Index sent bikes from everywhere, so it cannot find '${location}'.`, {
    location: context.locate("location"),
    hint: "Give the location as latitude and longitude, such as 41.88,-87.63.",
  });
}

function detailOf(id: number, { http, settings }: Context): Promise<Theft> {
  return http.json({ url: apiUrl(settings.url, `bikes/${id}`), acceptStatuses: [404] }, (body, { status }) => {
    // The bike was removed since the search.
    if (status === 404) return {};
    const { bike } = z.object({ bike: detailSchema }).parse(body);
    return {
      detail_type_of_cycle: bike.type_of_cycle,
      detail_updated_at: bike.registration_updated_at,
      detail_theft_description: bike.stolen_record?.theft_description,
      detail_locking_description: bike.stolen_record?.locking_description,
      detail_lock_defeat_description: bike.stolen_record?.lock_defeat_description,
    };
  });
}
