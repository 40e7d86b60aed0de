import { fitName } from "../database/publish/names.ts";
import { MAX_IDENTIFIER_BYTES } from "../database/quote.ts";
import { labelPath, withoutDollarYear } from "../extract/sources/census/label.ts";
import { cleanName } from "./names.ts";

export interface CensusVariable {
  readonly code: string;
  readonly concept: string;
  readonly label: string;
  /** The first vintage of a later meaning of the code. */
  readonly since?: number;
}

const SUFFIXES: Readonly<Record<string, string>> = {
  E: "",
  N: "",
  M: "_moe",
  PE: "_pct",
  PM: "_pct_moe",
  EA: "_note",
  NA: "_note",
  MA: "_moe_note",
  PEA: "_pct_note",
  PMA: "_pct_moe_note",
};

const SHORTER: readonly (readonly [RegExp, string])[] = [
  [/\bin the past 12 months\b|\b(the|of|for|a|an|selected|united states)\b|['’]/g, ""],
  [/(?<=\d),(?=\d{3})/g, ""],
  [/\b(\d+) (years )?(and over|or more)\b/g, "$1 plus"],
  [/\bpopulation\b/g, "pop"],
  [/\bu\.s\./g, "us"],
  [/\b(income +)?(below|at or above) poverty level\b/g, "$2 poverty"],
  [/\bpublic assistance( income)?\b/g, "assistance"],
];

const LINKING_WORDS = new Set(["and", "by", "in", "or", "to", "with"]);

function shortWords(text: string): string[] {
  const plain = withoutDollarYear(text).toLowerCase();
  const short = SHORTER.reduce((words, [pattern, replacement]) => words.replace(pattern, replacement), plain);
  return short.match(/[a-z0-9]+/g) ?? [];
}

/**
 * The name of a variable, and a second that holds its code, for when the first is taken. Neither depends on the other
 * variables of the table, so adding some renames nothing.
 */
export function censusNames({ code, concept, label, since }: CensusVariable): [string, string] {
  const [, line, kind = ""] = /^(\w+_\d+)(P?[EMN]A?)?$/.exec(code) ?? [];
  if (!line) return [cleanName(code.toLowerCase()), cleanName(code.toLowerCase())];

  const suffix = `${since === undefined ? "" : `_${since}`}${SUFFIXES[kind] ?? ""}`;
  // An estimate, its margin and its percentage share a stem, so there is room for the longest of their endings.
  const room =
    MAX_IDENTIFIER_BYTES - Math.max(suffix.length, code.startsWith("DP") ? "_pct_moe".length : "_moe".length);
  const [topic, steps] = topicAndSteps(code, concept, label);
  const tag = line.toLowerCase();
  const coded = fitName(startWithLetter([...shorten(topic, steps, room - tag.length - 1), tag].join("_")) + suffix);
  const whole = startWithLetter([...topic, ...steps.flat()].join("_"));
  // Only the detailed tables have labels of their own. Collapsed, profile, subject and Puerto Rico tables repeat some.
  const isDistinct = /^B\d+[A-I]?_/.test(code) && whole.includes("_");
  return [isDistinct && whole.length <= room ? whole + suffix : coded, coded];
}

function startWithLetter(name: string): string {
  return /^\d/.test(name) ? `n_${name}` : name;
}

function topicAndSteps(code: string, concept: string, label: string): [string[], string[][]] {
  const steps = labelPath(label).map(shortWords);
  // A profile's concept is the whole profile; its labels begin with the topic.
  const topic = code.startsWith("DP") && steps.length > 1 ? (steps.shift() ?? []) : shortWords(concept);
  const [first = []] = steps;
  const repeatsTopic = first.length > 0 && topic.join("_").startsWith(first.join("_"));
  const isRoot = steps.length > 1 && /^total(_pop)?$/.test(first.join("_"));
  return [topic, repeatsTopic || isRoot ? steps.slice(1) : steps];
}

/** What says most, in `room` characters: the label's last step, its first, those between, then more of the topic. */
function shorten(topic: readonly string[], steps: readonly string[][], room: number): string[] {
  const subject = topic.includes("by") ? topic.slice(0, topic.indexOf("by")) : topic;
  let parts: (readonly string[])[] = [subject.slice(0, 1), ...steps.map(() => [])];
  const fitted = (position: number, words: readonly string[]): boolean => {
    const fits = parts.with(position, words).flat().join("_").length <= room;
    if (fits) parts = parts.with(position, words);
    return fits;
  };
  const fitStart = (position: number, words: readonly string[]): void => {
    for (let length = words.length; length > 0; length--) {
      if (!LINKING_WORDS.has(words[length - 1] ?? "") && fitted(position, words.slice(0, length))) return;
    }
  };
  fitStart(steps.length, steps.at(-1) ?? []);
  const earlier = steps.slice(0, -1).map((words, index) => ({ words, position: index + 1 }));
  for (const { words, position } of [...earlier.slice(0, 1), ...earlier.slice(1).reverse()]) fitted(position, words);
  fitStart(0, subject);
  return parts.flat();
}
