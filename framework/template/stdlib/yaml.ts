import {
  COLLECTION_STYLE,
  DEFAULT_SCALAR_STYLE_RULES,
  loadAll,
  type Node,
  NOT_RESOLVED,
  present,
  realMapTag,
  SCALAR_STYLE,
  timestampTag,
  YAMLException,
} from "js-yaml";
import { DBT_YAML_SCHEMA, rereading } from "../../manifest/yaml-schema.ts";
import { sortBy } from "../values/compare.ts";
import { fault } from "../values/fault.ts";
import { fromPlain } from "../values/plain.ts";
import { mappingOf } from "../values/sequence.ts";
import { floatText, toText } from "../values/text.ts";
import { Float, isInt, Tuple, typeNameOf, type Value } from "../values/value.ts";
import { PyDate } from "./datetime/date.ts";
import { PyDateTime } from "./datetime/datetime.ts";
import { parseIsoDate, parseIsoDateTime } from "./datetime/parse.ts";

const dateTag = rereading(timestampTag, (source, ...rest) =>
  timestampTag.resolve(source, ...rest) === NOT_RESOLVED
    ? NOT_RESOLVED
    : (parseIsoDate(source) ?? parseIsoDateTime(source) ?? NOT_RESOLVED),
);

/** YAML as templates see it: with dates, and with keys that keep their type and order. Pass it through `fromPlain`. */
export const TEMPLATE_YAML_SCHEMA = DBT_YAML_SCHEMA.withTags(realMapTag, dateTag);

export function loadYaml(text: Value, fallback: Value): Value {
  if (typeof text !== "string") return fallback;
  try {
    const documents = loadAll(text, { schema: TEMPLATE_YAML_SCHEMA, json: true });
    return documents.length > 1 ? fallback : fromPlain(documents[0]);
  } catch (error) {
    if (error instanceof YAMLException) return fallback;
    throw error;
  }
}

function scalarOf(value: Value): [type: string, text: string] {
  if (typeof value === "string") return ["str", value];
  if (value === null) return ["null", "null"];
  if (typeof value === "boolean") return ["bool", String(value)];
  if (isInt(value)) return ["int", String(value)];
  if (value instanceof PyDate || value instanceof PyDateTime) return ["timestamp", toText(value)];
  if (!(value instanceof Float)) throw fault(`A ${typeNameOf(value)} has no YAML form`);
  return [
    "float",
    floatText(value.value)
      .replace(/inf|nan/, ".$&")
      .replace(/^-?\d(?=e)/, "$&.0"),
  ];
}

function nodeOf(value: Value, sortsKeys: boolean): Node {
  const typed = (type: string): { tag: string; tagged: false } => ({ tag: `tag:yaml.org,2002:${type}`, tagged: false });
  const style = COLLECTION_STYLE.BLOCK;
  const list = value instanceof Tuple ? value.items : value;
  if (Array.isArray(list)) {
    return { ...typed("seq"), kind: "sequence", style, items: list.map((item: Value) => nodeOf(item, sortsKeys)) };
  }
  const entries = mappingOf(value);
  if (entries) {
    const ordered = sortsKeys ? sortBy([...entries], ([key]) => key) : [...entries];
    const items = ordered.map(([key, item]) => ({ key: nodeOf(key, sortsKeys), value: nodeOf(item, sortsKeys) }));
    return { ...typed("map"), kind: "mapping", style, items };
  }
  const [type, text] = scalarOf(value);
  return {
    ...typed(type),
    kind: "scalar",
    style: text.includes("\n") ? SCALAR_STYLE.DOUBLE_QUOTED : SCALAR_STYLE.PLAIN,
    value: text,
  };
}

/** Laid out as PyYAML does, except that long and multi-line text is not folded and non-ASCII is not escaped. */
export function dumpYaml(value: Value, sortsKeys: boolean): string {
  const contents = nodeOf(value, sortsKeys);
  const { doubleQuoteForInvisibles, quoteInvalidPlain, fallbackToDoubleQuoted } = DEFAULT_SCALAR_STYLE_RULES;
  const text = present([{ contents, directives: [] }], {
    schema: TEMPLATE_YAML_SCHEMA,
    seqNoIndent: true,
    lineWidth: -1,
    scalarStyleRules: [doubleQuoteForInvisibles, quoteInvalidPlain, fallbackToDoubleQuoted],
  });
  return contents.kind === "scalar" && !/^['"]/.test(text) ? `${text}...\n` : text;
}
