import type { FindingCount } from "./data.ts";

export interface Kind {
  readonly name: string;
  readonly label: string;
  readonly colour: string;
}

/** In the legend's order. Okabe and Ito's colours, which the commoner kinds of colour blindness keep apart. */
const COLOURS: ReadonlyMap<string, string> = new Map([
  ["encroachment", "#d55e00"],
  ["unflagged_coincident", "#cc79a7"],
  ["attribute_difference", "#e6b800"],
  ["ours_only", "#009e73"],
  ["theirs_only", "#0072b2"],
  ["theirs_unidentified", "#56b4e9"],
  ["quarantined", "#33383f"],
]);

export const OTHER_COLOUR = "#8993a0";

/** The kinds that the data names. One that a model adds later is grey, and last. */
export function kindsOf(counts: readonly FindingCount[]): Kind[] {
  const labels = new Map(counts.map((row) => [row.finding_kind, row.label]));
  return [...new Set([...COLOURS.keys(), ...labels.keys()])].flatMap((name) => {
    const label = labels.get(name);
    return label === undefined ? [] : [{ name, label, colour: COLOURS.get(name) ?? OTHER_COLOUR }];
  });
}

export function findKind(kinds: readonly Kind[], name: string): Kind {
  return kinds.find((kind) => kind.name === name) ?? { name, label: name, colour: OTHER_COLOUR };
}
