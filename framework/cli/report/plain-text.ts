/* oxlint-disable no-control-regex -- finding them is the point */
import { styleText } from "node:util";
import type { Secrets } from "../../errors/secrets.ts";

// Control characters but tab and line ends, a lone carriage return, and the marks that reorder text.
const UNSAFE = /[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)/g;

/** Text that is safe to show: no secret, and nothing that a terminal would obey. The escapes are valid in JSON. */
export function plainText(text: string, secrets: Secrets): string {
  return secrets.redact(text).replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** A template's message without the colours that packages put in it. */
export function withoutColours(message: string): string {
  return message.replace(/\x1b\[[\d;]*m/g, "");
}

/** Plain text, kept to one line. */
export function plainLine(text: string, secrets: Secrets): string {
  return plainText(text, secrets).replace(/\r?\n|\t/g, (space) => (space === "\t" ? "\\t" : "\\n"));
}

export type Colour = "red" | "green" | "yellow" | "cyan" | "dim" | "bold";
export type Paint = (colour: Colour, text: string) => string;

export const noPaint: Paint = (_colour, text) => text;
export const paint: Paint = (colour, text) => styleText(colour, text, { validateStream: false });
