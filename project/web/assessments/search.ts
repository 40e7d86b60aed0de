import { button, element, fill } from "../shared/dom.ts";
import { messageOf } from "../shared/page.ts";
import { SortedFile } from "./sorted-file.ts";

interface Match {
  readonly key: string;
  readonly property_id: string;
  readonly address: string;
}

const MAX_MATCHES = 8;

/** The city's spellings. */
const SHORT_WORDS: Readonly<Record<string, string>> = {
  STREET: "ST",
  AVENUE: "AVE",
  ROAD: "RD",
  LANE: "LN",
  PLACE: "PL",
  DRIVE: "DR",
  BOULEVARD: "BLVD",
  NORTH: "N",
  SOUTH: "S",
  EAST: "E",
  WEST: "W",
};

/** As typed and as the city would write it, since South is also a street's name. */
function keysOf(text: string): string[] {
  const words =
    text
      .split(",")[0]
      ?.toUpperCase()
      .match(/[A-Z0-9]+/g) ?? [];
  const shorten = (from: number): string =>
    words.map((word, at) => (at >= from && SHORT_WORDS[word]) || word).join(" ");
  return [...new Set([words.length, words.length - 1, 0].map(shorten))].filter((key) => key !== "");
}

export function addressSearch(onChoose: (propertyId: string) => void): HTMLElement {
  const index = new SortedFile<Match>("configs/property_search_keys.jsonl");
  const input = element("input", { type: "search", autocomplete: "off", placeholder: "Address, street or OPA number" });
  const status = element("p", { class: "quiet", role: "status" });
  const list = element("ul");

  const choose = ({ property_id: id, address }: Match): void => {
    input.value = address;
    input.focus({ preventScroll: true });
    fill(list);
    onChoose(id);
  };
  const search = async (): Promise<Match[]> => {
    const text = input.value;
    const keys = keysOf(text);
    try {
      const found = (await Promise.all(keys.map((key) => index.find(key, MAX_MATCHES)))).flat();
      if (text !== input.value) return [];
      const matches = [...new Map(found.map((match) => [match.property_id, match])).values()].slice(0, MAX_MATCHES);
      fill(status, keys.length > 0 && matches.length === 0 && "No property matches.");
      fill(
        list,
        ...matches.map((match) =>
          element(
            "li",
            {},
            button({}, () => choose(match), match.address),
          ),
        ),
      );
      return matches;
    } catch (error) {
      fill(status, messageOf(error));
      return [];
    }
  };

  const form = element("form", { role: "search" }, element("label", {}, "Find a property", input), status, list);
  input.addEventListener("input", () => void search());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void search().then(([first]) => first && choose(first));
  });
  return form;
}
