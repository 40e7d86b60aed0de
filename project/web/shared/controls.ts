import { type Child, element, swatch } from "./dom.ts";

export interface Option {
  readonly value: string;
  readonly label: string;
}

/** One of a few, as a row of radio buttons. */
export function choice(
  title: string,
  options: readonly Option[],
  chosen: string,
  onChoose: (value: string) => void,
): HTMLElement {
  const labels = options.map(({ value, label }) => {
    const input = element("input", { type: "radio", name: title, value });
    input.checked = value === chosen;
    // Unlike `change`, this also fires for the one that is already chosen.
    input.addEventListener("click", () => onChoose(value));
    return element("label", {}, input, element("span", {}, label));
  });
  return element("fieldset", { class: "choice" }, element("legend", { class: "unseen" }, title), ...labels);
}

export function toggle(isOn: boolean, onToggle: (isOn: boolean) => void, ...label: Child[]): HTMLElement {
  const input = element("input", { type: "checkbox" });
  input.checked = isOn;
  input.addEventListener("change", () => onToggle(input.checked));
  return element("label", { class: "toggle" }, input, ...label);
}

export interface LegendEntry {
  readonly label: string;
  readonly colour: string;
  readonly count: string;
  readonly isOn: boolean;
  readonly onToggle: (isOn: boolean) => void;
}

/** A legend whose entries turn their layers on and off. */
export function legend(title: string, entries: readonly LegendEntry[]): HTMLElement {
  const rows = entries.map(({ label, colour, count, isOn, onToggle }) =>
    toggle(isOn, onToggle, swatch(colour), element("span", {}, label), element("span", { class: "count" }, count)),
  );
  return element("fieldset", { class: "legend" }, element("legend", {}, title), ...rows);
}
