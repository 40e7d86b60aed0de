import { decode as decodeEntities, Parser } from "saxen";
import { TsdbtError } from "../../../errors/error.ts";
import type { Input } from "../input.ts";
import { MAX_RECORD_LABEL, MAX_RECORD_SIZE } from "../limits.ts";
import { damaged } from "../table.ts";
import { decodeText } from "../text.ts";

/** Tags are given without their prefix, and attributes as written. */
export interface XmlListener {
  open(tag: string, attributes: () => Record<string, string | undefined>): void;
  /** `text` is what the element holds after its last child. */
  close?(tag: string, text: string): void;
}

/** Resolves entities. The library would cut a character such as an emoji to 16 bits. */
export function decode(text: string): string {
  if (!text.includes("&#")) return decodeEntities(text);
  const whole = text.replace(/&#(x[\da-f]{5}|\d{5,6});/gi, (_entity, code: string) =>
    String.fromCodePoint(Number(`0${code}`)),
  );
  return decodeEntities(whole);
}

/** Feeds a document to `listener`, yielding after each chunk. */
export async function* streamXml(input: Input, listener: XmlListener): AsyncGenerator<void> {
  let text = "";
  let sinceTag = 0;
  const localName = (name: string): string => name.slice(name.indexOf(":") + 1);
  const parser = new Parser()
    .on("openTag", (name, attributes) => {
      text = "";
      sinceTag = 0;
      listener.open(localName(name), attributes);
    })
    .on("text", (value) => (text += decode(value.includes("\r") ? value.replaceAll("\r\n", "\n") : value)))
    .on("cdata", (value) => (text += value))
    .on("closeTag", (name) => listener.close?.(localName(name), text))
    .on("error", () => {
      throw damaged(input.name, "it is not well-formed XML");
    });
  for await (const chunk of decodeText(input.bytes(), { file: input.name })) {
    if ((sinceTag += chunk.length) > MAX_RECORD_SIZE) {
      throw new TsdbtError("data", `A value is over the limit of ${MAX_RECORD_LABEL}.`, {
        location: { file: input.name },
      });
    }
    parser.write(chunk);
    yield;
  }
  parser.end();
}

export async function readXml(input: Input | undefined, listener: XmlListener): Promise<void> {
  if (input) for await (const _ of streamXml(input, listener));
}
