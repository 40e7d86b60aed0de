import { fault } from "../../values/fault.ts";
import { expectText, type Method, method, ownEntry } from "../../values/native.ts";
import { iterableOf, mappingOf, toDict, toList, unpack } from "../../values/sequence.ts";
import { toText } from "../../values/text.ts";
import { isTruthy, Undefined, type Value } from "../../values/value.ts";
import { dumpJson, escapeUnit, indentOf } from "../json.ts";
import { split } from "../strings.ts";
import { textFilter } from "./text.ts";

const ESCAPES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "'": "&#39;",
  '"': "&#34;",
};
const ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0" };

function escapeHtml(text: string): string {
  return text.replace(/[&<>'"]/g, (character) => ESCAPES[character] ?? character);
}

function stripTags(text: string): string {
  const words = split(text.replace(/<!--.*?-->/gs, "").replace(/<[^>]*>/g, ""), null, -1);
  return words
    .join(" ")
    .replace(/&(?:#(\d{1,6}|x[\da-f]{1,5})|(\w+));/gi, (entity, code?: string, name = "") =>
      code ? String.fromCodePoint(Number(`0${code}`)) : (ownEntry(ENTITIES, name) ?? entity),
    );
}

function quoteUrl(value: Value): string {
  const toHex = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(Buffer.from(toText(value)).toString()).replace(/[!'()*]/g, toHex);
}

function encodeUrl(value: Value): string {
  if (typeof value === "string" || iterableOf(value) === undefined) return quoteUrl(value).replaceAll("%2F", "/");
  const pairs = [...(mappingOf(value) ?? toList(value).map((pair) => unpack(pair, 2)))];
  return pairs.map((pair) => pair.map(quoteUrl).join("=").replaceAll("%20", "+")).join("&");
}

function xmlAttributes(value: Value, addsSpace: Value = true): string {
  const attributes = [...toDict(value).entries()]
    .filter(([, item]) => item !== null && !(item instanceof Undefined))
    .map(([key, item]) => {
      const name = expectText(key, "An attribute's name");
      if (/[\s/>=]/.test(name)) throw fault(`Invalid character in attribute name: '${name}'`);
      return ` ${escapeHtml(name)}="${escapeHtml(toText(item))}"`;
    });
  return attributes.join("").slice(isTruthy(addsSpace) ? 0 : 1);
}

export const HTML_FILTERS: Readonly<Record<string, Method<Value>>> = {
  e: textFilter([], escapeHtml),
  escape: textFilter([], escapeHtml),
  forceescape: textFilter([], escapeHtml),
  safe: textFilter([], (text) => text),
  striptags: textFilter([], stripTags),
  tojson: method(["indent?"], (value, indent = null) =>
    dumpJson(value, { sortsKeys: true, indent: indent === null ? undefined : indentOf(indent) }).replace(
      /[<>&']/g,
      escapeUnit,
    ),
  ),
  urlencode: method([], encodeUrl),
  urlize: () => {
    throw fault("The filter 'urlize' is not supported", "Build the link with modules.re.sub().");
  },
  xmlattr: method(["autospace?"], xmlAttributes),
};
