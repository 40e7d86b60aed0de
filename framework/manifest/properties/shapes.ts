import * as z from "zod";
import { toText } from "../../template/values/text.ts";
import { Float } from "../../template/values/value.ts";
import { anyShape, dictShape, textsShape, wholeNumberShape } from "../check-shape.ts";

const description = z.union([z.string(), z.number().transform(String)], { error: "must be text" }).nullish();
const text = z.string().nullish();
const dict = dictShape.nullish();
const tags = textsShape.nullish();
const tests = { tests: z.array(z.unknown()).nullish(), data_tests: z.array(z.unknown()).nullish() };
const version = z.union([z.string(), z.number(), z.instanceof(Float).transform(toText)], {
  error: "must be a number or text",
});

const constraint = z.strictObject({
  type: z.enum(["not_null", "unique", "primary_key", "foreign_key", "check", "custom"]),
  name: text,
  expression: text,
  columns: z.array(z.string()).nullish(),
  to: text,
  to_columns: z.array(z.string()).nullish(),
  warn_unenforced: anyShape,
  warn_unsupported: anyShape,
});

const column = z.strictObject({
  name: z.string(),
  description,
  data_type: text,
  quote: z.boolean().nullish(),
  constraints: z.array(constraint).nullish(),
  meta: dict,
  tags,
  config: dict,
  docs: anyShape,
  granularity: anyShape,
  policy_tags: anyShape,
  ...tests,
});

const described = {
  description,
  config: dict,
  meta: dict,
  docs: dict,
  access: text,
  constraints: z.array(constraint).nullish(),
  deprecation_date: text,
  ...tests,
};

/** A version takes some of the model's columns and adds its own. */
const versionColumn = column.extend({
  name: z.string().optional(),
  include: textsShape.optional(),
  exclude: z.array(z.string()).optional(),
});

const node = z.strictObject({ name: z.string(), ...described, group: text, columns: z.array(column).nullish() });

const freshnessLimit = z
  .strictObject({ count: wholeNumberShape.nullish(), period: z.enum(["minute", "hour", "day"]).nullish() })
  .nullish();

export const freshnessShape = z
  .strictObject({ warn_after: freshnessLimit, error_after: freshnessLimit, filter: text })
  .nullish();

const sourceSettings = {
  name: z.string(),
  description,
  config: dict,
  meta: dict,
  tags,
  docs: anyShape,
  loaded_at_field: text,
  loaded_at_query: text,
  freshness: freshnessShape,
  quoting: z.partialRecord(z.enum(["database", "schema", "identifier", "column"]), z.boolean().nullable()).nullish(),
};

const sourceTable = z.strictObject({
  ...sourceSettings,
  identifier: text,
  external: dict,
  extract: dict,
  columns: z.array(column).nullish(),
  ...tests,
});

const owner = z.looseObject({ name: text, email: textsShape.nullish() });

const fixture = {
  format: z.enum(["dict", "csv", "sql"]).default("dict"),
  rows: z.union([z.string(), z.array(dictShape)], { error: "must be a list of rows, or text" }).nullish(),
  fixture: text,
};

const semantic = z.looseObject({ name: z.string(), description, config: dict });

/** One entry under each key of a property file. */
export const ENTRY_SHAPES = {
  models: node.extend({
    latest_version: version.optional(),
    versions: z
      .array(z.strictObject({ v: version, defined_in: text, ...described, columns: z.array(versionColumn).nullish() }))
      .nullish(),
    time_spine: dict,
    for_each: z
      .union([z.array(z.string()), z.strictObject({ source: z.string() })], {
        error: "must be a list of names, or { source: <name> }",
      })
      .optional(),
  }),
  seeds: node,
  snapshots: node.extend({ relation: text }),
  analyses: node,
  data_tests: node,
  macros: z.strictObject({
    name: z.string(),
    description,
    config: dict,
    meta: dict,
    docs: dict,
    arguments: z.array(z.looseObject({ name: z.string(), type: text, description })).nullish(),
  }),
  sources: z.strictObject({
    ...sourceSettings,
    database: text,
    schema: text,
    loader: text,
    overrides: text,
    tables: z.array(sourceTable).nullish(),
  }),
  exposures: z.strictObject({
    name: z.string(),
    type: z.enum(["dashboard", "notebook", "analysis", "ml", "application"]),
    owner,
    description,
    label: text,
    maturity: z.enum(["low", "medium", "high"]).nullish(),
    url: text,
    depends_on: z.array(z.string()).nullish(),
    config: dict,
    meta: dict,
    tags,
  }),
  groups: z.strictObject({ name: z.string(), owner, description, config: dict }),
  unit_tests: z.strictObject({
    name: z.string(),
    model: z.string(),
    description,
    config: dict,
    given: z.array(z.strictObject({ input: z.string(), ...fixture })).nullish(),
    expect: z.strictObject(fixture),
    overrides: z.strictObject({ macros: dict, vars: dict, env_vars: dict }).nullish(),
    versions: z.strictObject({ include: z.array(version).nullish(), exclude: z.array(version).nullish() }).nullish(),
  }),
  semantic_models: semantic,
  metrics: semantic,
  saved_queries: semantic,
  functions: semantic,
};

export type Section = keyof typeof ENTRY_SHAPES;
export type Spec<S extends Section> = z.infer<(typeof ENTRY_SHAPES)[S]>;
export type NodeSpec = z.infer<typeof node>;
export type ColumnSpec = z.infer<typeof column>;
export type ConstraintSpec = z.infer<typeof constraint>;
export type TableSpec = z.infer<typeof sourceTable>;
export type FreshnessSpec = z.infer<typeof freshnessShape>;
