import { jsonReply, type Publisher } from "tsdbt/publishers";

/** As `/bikes/{id}` sends it. */
export interface ServedBike {
  readonly id: number;
  readonly date_stolen: number;
  readonly [field: string]: unknown;
}

const MAX_PAGE_SIZE = 100;
const DETAIL_FIELDS = new Set(["type_of_cycle", "registration_updated_at", "stolen_record", "components"]);

/** Speaks version 3 of Bike Index's API. A search finds all of `bikes`, whatever its location. */
export function bikeIndexPublisher(bikes: readonly ServedBike[]): Publisher {
  return ({ path, parameters }) => {
    const [, id] = /^\/api\/v3\/bikes\/(\d+)$/.exec(path) ?? [];
    if (id !== undefined) {
      const bike = bikes.find((candidate) => candidate.id === Number(id));
      return bike ? jsonReply({ bike }) : jsonReply({ error: "Couldn't find Bike" }, { status: 404 });
    }
    if (path !== "/api/v3/search") return undefined;
    const page = Number(parameters.get("page") ?? 1);
    const size = Math.min(Number(parameters.get("per_page") ?? 25), MAX_PAGE_SIZE);
    // The real service has no tiebreak, so thefts at one time swap places from page to page.
    const tiebreak = page % 2 === 0 ? 1 : -1;
    const found = bikes
      .toSorted((a, b) => b.date_stolen - a.date_stolen || tiebreak * (a.id - b.id))
      .slice((page - 1) * size, page * size)
      .map((bike) => Object.fromEntries(Object.entries(bike).filter(([field]) => !DETAIL_FIELDS.has(field))));
    const link = `<${path}?page=${page + 1}>; rel="next"`;
    return jsonReply({ bikes: found }, { headers: { total: String(bikes.length), "per-page": String(size), link } });
  };
}
