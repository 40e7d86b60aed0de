import { type GeoJSONSource, type Map as MapLibre, Marker } from "maplibre-gl";
import { readSetting, writeSetting } from "../shared/address.ts";
import { button, byId, type Child, element, fill } from "../shared/dom.ts";
import { formatCount, formatShare, shareOf } from "../shared/format.ts";
import { loadJson, messageOf } from "../shared/page.ts";
import { lineSample } from "./key.ts";
import { type Edges, type Goal, Network, type Position, type Route } from "./network.ts";
import { formatMiles, ROUTES } from "./themes.ts";

const GOALS: readonly Goal[] = ["safer", "shortest"];
const FARTHEST_M = 1000;

type Found = readonly (readonly [Goal, Route])[];

const note = (text: string): HTMLElement => element("p", { class: "quiet" }, text);

function resultOf(goal: Goal, { lengthM, bikewayM, crashScore }: Route): HTMLElement {
  const { label, colour } = ROUTES[goal];
  return element(
    "div",
    { class: "route-result" },
    goal === "safer" ? lineSample(colour, 6) : lineSample(colour, 3, "dotted"),
    element("strong", {}, label),
    element("strong", {}, formatMiles(lengthM)),
    note(`${formatShare(shareOf(bikewayM, lengthM))} on bikeways, crash score ${formatCount(crashScore)}`),
  );
}

/** Both routes between two places, or why there is none. */
function findRoutes(network: Network, places: readonly Position[]): Found | string {
  const [from, to] = places.map((place) => network.nearest(place));
  if (!from || !to || Math.max(from.distanceM, to.distanceM) > FARTHEST_M) {
    return `${from && from.distanceM <= FARTHEST_M ? "B" : "A"} is too far from the streets on this map. Drag it closer.`;
  }
  if (from.junction === to.junction) return "A and B are at the same junction. Drag them apart.";
  return GOALS.map((goal) => [goal, network.route(from.junction, to.junction, goal)!] as const);
}

/** Takes two places from the reader, and shows the shortest and the safer route between them. */
export class RoutePlanner {
  readonly #map: MapLibre;
  readonly #action = button({}, () => this.#act());
  readonly #clear = button({}, () => this.#reset(false), "Clear");
  #ends: Marker[] = [];
  #network: Promise<Network> | undefined;
  #isPicking = false;

  constructor(map: MapLibre) {
    this.#map = map;
    fill(byId("route-actions"), this.#action, this.#clear);
    const saved = readSetting("route")?.split("_").map(Number) ?? [];
    const isValid = saved.length === 4 && saved.every((degrees, index) => Math.abs(degrees) <= (index % 2 ? 90 : 180));
    this.#reset(false);
    if (isValid) for (const start of [0, 2]) this.pick(saved.slice(start, start + 2) as Position);
  }

  /** The next click is a route's end, whatever lies under it. */
  get isPicking(): boolean {
    return this.#isPicking;
  }

  get hasRoute(): boolean {
    return this.#ends.length === 2;
  }

  pick(place: Position): void {
    const letter = element("div", { class: "route-end" }, this.#ends.length === 0 ? "A" : "B");
    const marker = new Marker({ element: letter, draggable: true }).setLngLat(place).addTo(this.#map);
    marker.on("dragend", () => void this.#update());
    this.#ends.push(marker);
    this.#isPicking = !this.hasRoute;
    void this.#update();
  }

  /** Without a pointer, the map is moved by its keys and its centre is picked. */
  #act(): void {
    if (this.#isPicking) this.pick(this.#map.getCenter().toArray());
    else this.#reset(true);
  }

  #reset(isPicking: boolean): void {
    for (const marker of this.#ends) marker.remove();
    this.#ends = [];
    this.#isPicking = isPicking;
    void this.#update();
  }

  /** The network is the site's largest file, so it is fetched at the first need. */
  #load(): Promise<Network> {
    this.#network ??= loadJson<[Edges]>("data/network.json").then(([edges]) => new Network(edges));
    this.#network.catch(() => (this.#network = undefined));
    return this.#network;
  }

  #show(content: Child[], routes: Found = []): void {
    fill(byId("route"), ...content);
    const features = routes.map(([goal, { line }]) => ({
      type: "Feature" as const,
      properties: { goal },
      geometry: { type: "LineString" as const, coordinates: line },
    }));
    void this.#map.getSource<GeoJSONSource>("route")?.setData({ type: "FeatureCollection", features });
  }

  async #update(): Promise<void> {
    const ends = this.#ends;
    const places = (): Position[] => ends.map((marker) => marker.getLngLat().toArray());
    const saved = this.hasRoute ? places().flat() : [];
    writeSetting("route", saved.map((degrees) => degrees.toFixed(5)).join("_"));
    this.#map.getCanvasContainer().classList.toggle("is-picking", this.#isPicking);
    this.#action.textContent = this.#isPicking ? "Use the map's centre" : this.hasRoute ? "New route" : "Plan a route";
    this.#clear.hidden = !this.#isPicking && !this.hasRoute;
    if (!this.hasRoute) {
      if (!this.#isPicking) return this.#show([note("Pick two points on the map for the shortest and a safer route.")]);
      void this.#load();
      return this.#show([note(ends.length === 0 ? "Pick the start on the map." : "Now pick the destination.")]);
    }
    this.#show([note("Finding routes…")]);
    const found = await this.#load().then((network) => findRoutes(network, places()), messageOf);
    if (ends !== this.#ends) return;
    if (typeof found === "string") return this.#show([note(found)]);
    this.#show(
      found.map(([goal, route]) => resultOf(goal, route)),
      found,
    );
  }
}
