import { element } from "./dom.ts";

export interface Card {
  readonly label: string;
  readonly value: string;
  readonly note: string;
}

export function cardList(cards: readonly Card[]): HTMLElement {
  const card = ({ label, value, note }: Card): HTMLElement =>
    element(
      "div",
      { class: "card" },
      element("dt", {}, label),
      element("dd", { class: "value" }, value),
      element("dd", { class: "note" }, note),
    );
  return element("dl", { class: "cards" }, ...cards.map(card));
}
