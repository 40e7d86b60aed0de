import { quoteIdentifier } from "../../database/quote.ts";
import type { SourceLocation } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import { GENERIC_TESTS } from "../../template/generic-tests/index.ts";
import { BUILT_IN_PREFIX } from "../../template/macros/registry.ts";
import { readLayer } from "../config/layer.ts";
import type { GenericTest, RefCall, SourceCall, SqlNode } from "../nodes.ts";
import { distinct, isDict, listOf } from "../plain-data.ts";
import { projectError } from "../problems.ts";
import { readColumn } from "../properties/columns.ts";
import type { Origin } from "../properties/entries.ts";
import type { ColumnSpec } from "../properties/shapes.ts";
import { parseRelationCall, splitCalls } from "../relation-call.ts";
import { mayHoldJinja, renderScalar, renderYaml } from "../render-yaml.ts";
import type { Located } from "../yaml.ts";
import { nameWithItem } from "./for-each.ts";
import type { Parsing } from "./parsing.ts";
import { itemsOf, testsOf, type Patch } from "./patches.ts";
import type { SourceTable } from "./sources.ts";
import { buildSqlNode, NO_CALLS, type Calls } from "./sql-node.ts";
import { readTestDeclaration, type TestDeclaration } from "./test-declaration.ts";
import { synthesizeNames, testCode, testHash } from "./test-names.ts";

/** A model, seed, snapshot or source table that tests are declared on. */
interface Subject {
  readonly origin: Origin;
  readonly call: RefCall | SourceCall;
  /** Such as `models.orders`. */
  readonly fileKeyName: string;
  readonly columns: readonly Located<ColumnSpec>[];
  readonly tests: readonly Located[];
  readonly tags: readonly string[];
  readonly quotesColumns: boolean;
  readonly item?: string;
}

export function readPatchTests(parsing: Parsing, section: string, patch: Patch): SqlNode[] {
  const { origin, name, version, columns, tests } = patch;
  const call = { name, version, location: patch.locate(["name"]) };
  return readTests(parsing, {
    origin,
    call,
    fileKeyName: `${section}.${name}`,
    columns,
    tests,
    tags: [],
    quotesColumns: false,
    item: patch.repeat?.item,
  });
}

export function readSourceTests(parsing: Parsing, { node, source, table }: SourceTable): SqlNode[] {
  return readTests(parsing, {
    origin: table.origin,
    call: { sourceName: source.name, tableName: node.name, location: node.location },
    fileKeyName: `sources.${source.name}`,
    columns: itemsOf(table.value.columns, table.locate, "columns"),
    tests: testsOf(table),
    tags: [...listOf(source.tags), ...listOf(table.value.tags)],
    quotesColumns: table.value.quoting?.column ?? source.quoting?.column ?? false,
  });
}

function readTests(parsing: Parsing, subject: Subject): SqlNode[] {
  const read = (item: Located, column?: ColumnSpec): SqlNode | [] =>
    parsing.problems.attempt(() => readTest(parsing, subject, item, column)) ?? [];
  return [
    ...subject.columns.flatMap((column) => testsOf(column).flatMap((item) => read(item, column.value))),
    ...subject.tests.flatMap((item) => read(item)),
  ];
}

function readTest(parsing: Parsing, subject: Subject, item: Located, column?: ColumnSpec): SqlNode {
  const { problems, templates } = parsing;
  const { pkg, file, scope, strictness } = subject.origin;
  const declared = readTestDeclaration(item);
  const location = item.locate([]);
  const columnName = column && ((column.quote ?? subject.quotesColumns) ? quoteIdentifier(column.name) : column.name);
  const generic: GenericTest = {
    name: declared.name,
    namespace: declared.namespace,
    arguments:
      columnName === undefined
        ? declared.arguments.value
        : Object.assign({}, declared.arguments.value, { column_name: columnName }),
    subject: subject.call,
    columnName,
  };

  const customName = declared.customName && nameWithItem(declared.customName, subject.item);
  const [name, shortName] = customName === undefined ? synthesizeNames(generic) : [customName, customName];
  const hasConfig = Object.keys(declared.config.value).length > 0;
  const rendered = hasConfig ? renderYaml(declared.config, scope, problems)?.value : undefined;
  const config = { ...(isDict(rendered) ? rendered : {}) };
  if (shortName !== name) config.alias ??= shortName;
  const layer = { value: config, locate: declared.config.locate };
  const description = renderScalar({ ...declared.arguments, value: declared.description }, ["description"], scope);

  const hasMacro = templates.macros.findTest(generic.name, pkg.name, generic.namespace) !== undefined;
  const isBuiltIn = !hasMacro && [undefined, "dbt"].includes(generic.namespace) && GENERIC_TESTS.has(generic.name);
  const node = buildSqlNode(parsing, {
    resourceType: "test",
    pkg,
    name,
    uniqueId: `test.${pkg.name}.${name}.${testHash(name, generic)}`,
    fqn: [pkg.name, ...file.originalFilePath.split("/").slice(1, -1), name],
    path: `${shortName}.sql`,
    originalFilePath: file.originalFilePath,
    location,
    rawCode: testCode(generic, config),
    item: subject.item,
    tags: distinct([
      ...subject.tags,
      ...(column ? readColumn(column).tags : []),
      ...listOf(config.tags).map(String),
    ]).sort(),
    finalLayers: hasConfig || shortName !== name ? [readLayer(layer, problems, strictness)] : [],
    findCalls: (draft) => {
      if (!hasMacro && !isBuiltIn) return { ...NO_CALLS, ...splitCalls([generic.subject]) };
      if (!isBuiltIn) return templates.parseGenericTest(draft, generic);
      const calls = plainCalls(generic, declared) ?? templates.parseGenericTest(draft, generic);
      return { ...calls, macros: [`${BUILT_IN_PREFIX}test_${generic.name}`, ...calls.macros] };
    },
    fields: {
      generic,
      description: typeof description === "string" ? description : "",
      properties: { file_key_name: subject.fileKeyName },
    },
  });
  if (node.config.enabled && !hasMacro && !isBuiltIn) reportUnknownTest(parsing, generic, location);
  return node;
}

/** The calls of a built-in test, if its arguments need no rendering to tell. */
function plainCalls(test: GenericTest, { arguments: args }: TestDeclaration): Calls | undefined {
  const calls: (RefCall | SourceCall)[] = [];
  const isPlain = (value: unknown, path: readonly string[]): boolean => {
    if (Array.isArray(value) || isDict(value))
      return Object.entries(value).every(([key, item]) => isPlain(item, [...path, key]));
    if (typeof value !== "string") return true;
    if (!/^\s*(ref|source|var|env_var|doc)\s*\(/.test(value)) return !mayHoldJinja(value);
    const call = parseRelationCall(value, args.locate(path));
    if (call !== undefined) calls.push(call);
    return call !== undefined;
  };
  return isPlain(args.value, []) ? { ...NO_CALLS, ...splitCalls([...calls, test.subject]) } : undefined;
}

function reportUnknownTest(parsing: Parsing, { name, namespace }: GenericTest, location: SourceLocation): void {
  const known = parsing.templates.macros
    .all()
    .filter((macro) => macro.name.startsWith("test_"))
    .map((macro) => (macro.packageName === parsing.root.name ? "" : `${macro.packageName}.`) + macro.name.slice(5));
  const typed = namespace === undefined ? name : `${namespace}.${name}`;
  const hint =
    namespace !== undefined && !parsing.settings.packages.has(namespace)
      ? `Add the package '${namespace}' to packages.yml and run \`tsdbt deps\`.`
      : didYouMean(typed, [...GENERIC_TESTS.keys(), ...known]);
  // dbt lets the rest of the project run, and fails the test only when it is selected.
  parsing.problems.report(parsing.root.file.strictness, projectError(`There is no test '${typed}'.`, location, hint));
}
