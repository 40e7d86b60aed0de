import type { ExpressionSpecification } from "maplibre-gl";
import { element } from "../shared/dom.ts";
import type { Summary } from "./data.ts";
import { formatChange, formatShortDollars } from "./money.ts";

/** Something to colour the parcels by. */
export interface Measure {
  readonly value: string;
  readonly label: string;
  /** The tiles' property. */
  readonly field: string;
  readonly breaks: readonly number[];
  /** One more than the breaks. */
  readonly colours: readonly string[];
  readonly format: (figure: number) => string;
}

const NO_VALUE = "#c4c4c4";
const RISING = ["#f3f0b5", "#c3e2a6", "#85cbab", "#4aaab6", "#2c81b3", "#27559b", "#1d2b6b"];
const FALL_TO_RISE = ["#5a3794", "#9583bd", "#cfc8e4", "#fffdf7", "#fbd29a", "#ec963a", "#b0520a"];

export function measuresOf({ value_breaks: valueBreaks, tax_year: taxYear }: Summary): [Measure, ...Measure[]] {
  // Both values share their breaks, so that their maps can be compared.
  const breaks = [...new Set(valueBreaks?.map((value) => Number(value.toPrecision(2))) ?? [100_000])];
  const dollars = { breaks, colours: RISING.slice(0, breaks.length + 1), format: formatShortDollars };
  return [
    { value: "model", label: "Model value", field: "current_assessed_value", ...dollars },
    { value: "city", label: `Tax year ${taxYear ?? ""} value`, field: "tax_year_assessed_value", ...dollars },
    {
      value: "change",
      label: "Change",
      field: "change",
      breaks: [-0.3, -0.15, -0.05, 0.05, 0.15, 0.3],
      colours: FALL_TO_RISE,
      format: formatChange,
    },
  ];
}

export function colourBy({ field, breaks, colours }: Measure): ExpressionSpecification {
  const steps = breaks.flatMap((limit, index) => [limit, colours[index + 1]]);
  return ["case", ["has", field], ["step", ["get", field], colours[0], ...steps], NO_VALUE] as ExpressionSpecification;
}

export function scaleOf({ label, breaks, colours, format }: Measure): HTMLElement {
  const step = (colour: string, text: string | undefined): HTMLElement => {
    const node = element("li", {}, element("span", {}, text));
    node.style.borderTopColor = colour;
    return node;
  };
  const steps = colours.map((colour, index) =>
    step(colour, index < breaks.length ? format(breaks[index]!) : undefined),
  );
  return element("figure", {}, element("figcaption", {}, label), element("ol", {}, ...steps, step(NO_VALUE, "None")));
}
