import { TsdbtError } from "../../errors/error.ts";
import { isJsonObject, JSON_STRING, parseExact } from "./exact-json.ts";
import type { Input } from "./input.ts";
import { TextWindow } from "./text-window.ts";
import { countOf, decodeText } from "./text.ts";

export interface JsonBatch {
  readonly records: Record<string, unknown>[];
  readonly lines: number[];
  /** A FeatureCollection's other members, as far as they have been read. */
  readonly members?: Record<string, unknown>;
}

export type JsonReader = (input: Input, encoding: string | undefined) => AsyncGenerator<JsonBatch>;

const SAMPLE_RECORDS = 1000;
const SAMPLE_CHUNKS = 64;
const STRUCTURE = new RegExp(String.raw`"features"\s*:\s*\[|${JSON_STRING}?|[{}]`, "g");
const UP_TO_BRACE = new RegExp(`[^"{}]*(?:${JSON_STRING}[^"{}]*){0,1000}`, "y");
const WHOLE_STRING = new RegExp(JSON_STRING, "y");
const SEPARATOR = /\s*,?\s*/y;
const STRINGS = new RegExp(`${JSON_STRING}?`, "g");
const MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/^\s*$/, "is empty"],
  [/^\s*\[/, "starts a JSON array, where an object belongs"],
  [/NaN|Infinity/, "holds NaN or Infinity, for which JSON has only null"],
  [/\/[/*]|#/, "holds a comment, which JSON does not allow"],
  [/,\s*[}\]]/, "has a comma before a closing bracket, which JSON does not allow"],
];

/** Reads one object from each line that is not blank. */
export const readJsonLines: JsonReader = async function* (input, encoding) {
  const window = new TextWindow(input.bytes(), { file: input.name, encoding });
  for await (const _ of window.fills("Each record belongs on a line of its own.")) {
    const end = window.isLast ? window.text.length : window.text.lastIndexOf("\n") + 1;
    const batch: JsonBatch = { records: [], lines: [] };
    const lines = window.text.slice(0, end).split("\n");
    lines.forEach((line, index) => {
      // RFC 8142 starts each record with a record separator.
      const text = (line.startsWith("\x1e") ? line.slice(1) : line).trim();
      if (text === "") return;
      batch.records.push(parseObject(text, "This line", input.name, window.line + index));
      batch.lines.push(window.line + index);
    });
    window.drop(end, window.line + lines.length - 1);
    yield batch;
  }
};

/**
 * Streams the features of a FeatureCollection, or gives the one object of a file that is no collection. Only the
 * braces are found here; each feature then goes to the engine's own parser, far faster than any streaming one.
 */
export const readFeatures: JsonReader = async function* (input, encoding) {
  const file = input.name;
  const window = new TextWindow(input.bytes(), { file, encoding });
  let head: string | undefined;
  let members: Record<string, unknown> = {};
  let hasEnded = false;
  for await (const _ of window.fills(
    "A GeoJSON file holds one FeatureCollection. For a feature a line, set `format: geojsonl`.",
  )) {
    if (head === undefined) {
      const start = startOfFeatures(window.text);
      if (start < 0 && window.isLast)
        return yield { records: [parseObject(window.text, "The file", file, 1)], lines: [1] };
      if (start < 0) continue;
      head = window.text.slice(0, start);
      members = parseObject(`${head}]}`, "The file", file, 1);
      window.drop(start);
    }
    if (hasEnded) continue;
    yield { ...takeObjects(window, file, "The feature that starts here"), members };
    hasEnded = /^\s*\]/.test(window.text);
  }
  if (!hasEnded) throw notJson("The feature that starts here", file, window.line);
  yield { records: [], lines: [], members: parseObject(head + window.text, "The end of the file", file, window.line) };
};

/** Streams the objects of a file that is one array. */
export const readJsonArray: JsonReader = async function* (input, encoding) {
  const file = input.name;
  const window = new TextWindow(input.bytes(), { file, encoding });
  let hasStarted = false;
  for await (const _ of window.fills("The array's items must be objects.")) {
    if (!hasStarted) window.drop(window.text.indexOf("[") + 1);
    hasStarted = true;
    yield takeObjects(window, file, "The record that starts here");
  }
  if (window.text.trim() !== "]") throw notJson("The record that starts here", file, window.line);
};

export async function isJsonArray(input: Input, encoding: string | undefined): Promise<boolean> {
  for await (const text of decodeText(input.bytes(), { file: input.name, encoding })) {
    if (/\S/.test(text)) return /^\s*\[/.test(text);
  }
  return false;
}

/** The first records of a file. */
export async function sampleOf(batches: AsyncIterable<JsonBatch>): Promise<JsonBatch> {
  let sample: JsonBatch = { records: [], lines: [] };
  let chunks = 0;
  for await (const { records, lines, members } of batches) {
    sample = { records: sample.records.concat(records), lines: sample.lines.concat(lines), members };
    if (sample.records.length >= SAMPLE_RECORDS || (++chunks > SAMPLE_CHUNKS && sample.records.length > 0)) break;
  }
  return sample;
}

function startOfFeatures(text: string): number {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRUCTURE)) {
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (depth === 1 && token.endsWith("[")) return index + token.length;
  }
  return -1;
}

function takeObjects(window: TextWindow, file: string, subject: string): JsonBatch {
  const { text } = window;
  const batch: JsonBatch = { records: [], lines: [] };
  let { line } = window;
  let start = 0;
  let nextBreak = text.indexOf("\n");
  for (let end = 0; end >= 0;) {
    start = skip(SEPARATOR, text, end);
    if (nextBreak >= 0 && nextBreak < start) {
      line += countOf("\n", text, nextBreak, start);
      nextBreak = text.indexOf("\n", start);
    }
    if (start === text.length || text[start] === "]") break;
    if (text[start] !== "{") throw notJson(subject, file, line);
    end = endOfObject(text, start);
    if (end < 0) break;
    batch.records.push(parseObject(text.slice(start, end), subject, file, line));
    batch.lines.push(line);
  }
  window.drop(start, line);
  return batch;
}

/** The place after the object that starts at `start`, or -1 if the text ends first. */
function endOfObject(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at = skip(UP_TO_BRACE, text, at)) {
    const character = text[at];
    if (character === '"') {
      at = skip(WHOLE_STRING, text, at);
      if (at < 0) break;
    } else {
      at++;
      depth += character === "{" ? 1 : -1;
      if (depth === 0) return at;
    }
  }
  return -1;
}

function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

function parseObject(text: string, subject: string, file: string, line: number): Record<string, unknown> {
  try {
    const value = parseExact(text);
    if (isJsonObject(value)) return value;
  } catch {
    // The parser's own message quotes the text, which may hold excluded values.
  }
  const bare = text.replace(STRINGS, '""');
  throw notJson(subject, file, line, MISTAKES.find(([pattern]) => pattern.test(bare))?.[1]);
}

function notJson(subject: string, file: string, line: number, mistake?: string): TsdbtError {
  return new TsdbtError("data", `${subject} ${mistake ?? "is cut short, or is not a valid JSON object"}.`, {
    location: { file, line },
    hint: "Get the file again, or check `format`: json is one array of objects; geojson is one FeatureCollection; jsonl and geojsonl hold one object a line.",
  });
}
