import {
  boolYaml11Tag,
  defineScalarTag,
  FAILSAFE_SCHEMA,
  floatYaml11Tag,
  intYaml11Tag,
  mergeTag,
  NOT_RESOLVED,
  nullYaml11Tag,
  type ScalarTagDefinition,
} from "js-yaml";
import { Float } from "../template/values/value.ts";

/** `tag` with another reading of its scalars. */
export function rereading(tag: ScalarTagDefinition, resolve: ScalarTagDefinition["resolve"]): ScalarTagDefinition {
  return defineScalarTag(tag.tagName, { ...tag, resolve });
}

// Python's reader leaves out `y` and `n`, which are common as column names and accepted values.
const boolTag = rereading(boolYaml11Tag, (source, ...rest) =>
  source.length === 1 ? NOT_RESOLVED : boolYaml11Tag.resolve(source, ...rest),
);

const intTag = rereading(intYaml11Tag, (source, ...rest) =>
  /^-?[1-9]\d{15,}$/.test(source) && !Number.isSafeInteger(Number(source))
    ? BigInt(source)
    : intYaml11Tag.resolve(source, ...rest),
);

// `1.0` must stay a float: in SQL it divides differently from `1`.
const floatTag = rereading(floatYaml11Tag, (source, ...rest) => {
  const value = floatYaml11Tag.resolve(source, ...rest);
  return typeof value === "number" && Number.isSafeInteger(value) ? new Float(value) : value;
});

/** YAML 1.1 as dbt reads it, into plain data. Dates stay text, and a whole float is a `Float`. */
export const DBT_YAML_SCHEMA = FAILSAFE_SCHEMA.withTags(nullYaml11Tag, boolTag, intTag, floatTag, mergeTag);
