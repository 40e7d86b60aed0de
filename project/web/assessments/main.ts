import { readSetting, writeSetting } from "../shared/address.ts";
import { cardList } from "../shared/cards.ts";
import { choice } from "../shared/controls.ts";
import { byId, element, fill } from "../shared/dom.ts";
import type { Bounds } from "../shared/map.ts";
import { messageOf, showSampleNotice, startPage } from "../shared/page.ts";
import { showCharts } from "./charts.ts";
import { type Details, loadFigures } from "./data.ts";
import { headlinesOf, studyTable } from "./figures.ts";
import { measuresOf, scaleOf } from "./measures.ts";
import { createPropertyMap, type PropertyMap } from "./property-map.ts";
import { propertyPanel } from "./property-panel.ts";
import { addressSearch } from "./search.ts";
import { SortedFile } from "./sorted-file.ts";

const PHILADELPHIA: Bounds = [-75.28, 39.87, -74.96, 40.14];

const details = new SortedFile<Details>("configs/property_details.jsonl");

function say(text: string): void {
  fill(byId("property"), element("p", { class: "quiet" }, text));
}

startPage(async () => {
  const figures = await loadFigures();
  const { summary } = figures;
  if (summary.is_sample) showSampleNotice("Philadelphia");
  fill(byId("headlines"), cardList(headlinesOf(figures)));
  fill(byId("study"), studyTable(figures));
  showCharts(figures);
  say("Search, or choose a parcel on the map, to see its value and history. From far out, each square shows a median.");

  // All else works without the map.
  let map: PropertyMap | undefined = undefined;
  const show = async (id: string, { move }: { move: boolean }): Promise<void> => {
    writeSetting("property", id);
    try {
      const [property] = await details.find(id, 1);
      if (readSetting("property") !== id) return;
      if (property?.key !== id) return say(`There is no property ${id}.`);
      fill(byId("property"), ...propertyPanel(property, summary));
      map?.mark(property);
      if (move) map?.goTo(property);
    } catch (error) {
      say(messageOf(error));
    }
  };
  fill(
    byId("search"),
    addressSearch((id) => void show(id, { move: true })),
  );

  const measures = measuresOf(summary);
  const measure = (): (typeof measures)[0] => measures.find(({ value }) => value === readSetting("by")) ?? measures[0];
  const colour = (): void => {
    fill(byId("scale"), scaleOf(measure()));
    map?.colour(measure());
  };
  const picker = choice("Colour by", measures, measure().value, (value) => {
    writeSetting("by", value);
    colour();
  });
  fill(byId("measure"), picker);

  const hasView = readSetting("view") !== undefined;
  const { west, south, east, north } = summary;
  const bounds: Bounds = west === null ? PHILADELPHIA : [west, south, east, north];
  map = await createPropertyMap(bounds, measure(), (id) => void show(id, { move: false }));
  colour();
  const linked = readSetting("property");
  if (linked) await show(linked, { move: !hasView });
});
