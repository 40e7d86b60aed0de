import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import type { CsvOptions } from "../../extract/formats/csv.ts";
import { readText } from "../files.ts";
import type { Fixture, ModelNode, SeedNode, UnitTestNode } from "../nodes.ts";
import { projectError } from "../problems.ts";
import type { Entry } from "../properties/entries.ts";
import type { Spec } from "../properties/shapes.ts";
import { describeMissing, findRelation, isDisabled, versionsOf } from "../resolve.ts";
import type { PackageSource } from "../settings/workspace.ts";
import { within, type Located } from "../yaml.ts";
import { declaredNode } from "./declared-node.ts";
import type { Linker } from "./linker.ts";
import type { Parsing } from "./parsing.ts";
import { itemsOf } from "./patches.ts";

type UnitTestSpec = Spec<"unit_tests">;
type FixtureSpec = UnitTestSpec["expect"];

const NO_ROWS: Fixture = { format: "rows", rows: [] };

/** One node for each version of the model that the entry tests. */
export async function readUnitTests(
  parsing: Parsing,
  linker: Linker,
  entry: Entry<UnitTestSpec>,
): Promise<UnitTestNode[]> {
  const { value: spec, locate, origin } = entry;
  const base = declaredNode(parsing, "unit_test", entry, spec.model);
  const modelCall = { name: spec.model, location: locate(["model"]) };
  if (!base.config.enabled) return [];
  const latest = findRelation(linker.catalog, base, modelCall);
  if (latest === undefined) {
    if (!isDisabled(linker.catalog, modelCall))
      parsing.problems.report("error", describeMissing(linker.catalog, modelCall));
    return [];
  }
  if (latest.resourceType !== "model") {
    parsing.problems.error(
      `'${spec.model}' is a ${latest.resourceType}, and only models have unit tests.`,
      modelCall.location,
    );
    return [];
  }

  const load = async (fixture: Located<FixtureSpec>, seed?: SeedNode): Promise<Fixture> => {
    try {
      return await readFixture(parsing, origin.pkg, fixture, seed);
    } catch (error) {
      if (!(error instanceof TsdbtError)) throw error;
      parsing.problems.report("error", error);
      return NO_ROWS;
    }
  };
  const given: { input: string; inputId?: string; fixture: Fixture }[] = [];
  for (const item of itemsOf(spec.given, locate, "given")) {
    const { input } = item.value;
    const call = input.trim() === "this" ? undefined : linker.readCall(input, item.locate(["input"]));
    const inputId = call && linker.resolve({ ...base, config: latest.config }, call);
    const parent = linker.catalog.nodes.get(inputId ?? "");
    given.push({
      input,
      inputId,
      fixture: await load(item, parent?.resourceType === "seed" ? parent : undefined),
    });
  }
  const expect = await load({ value: spec.expect, locate: within(locate, "expect") });
  const { macros, vars, env_vars: envVars } = spec.overrides ?? {};

  return versionsOf(linker.catalog, latest)
    .filter((model) => isIncluded(model, spec))
    .map((model) => ({
      ...base,
      uniqueId: model.version === undefined ? base.uniqueId : `${base.uniqueId}_v${model.version}`,
      dependsOn: [model.uniqueId],
      modelId: model.uniqueId,
      given: given.map((each) => ({ ...each, inputId: each.inputId ?? model.uniqueId })),
      expect,
      overrides: { macros: macros ?? {}, vars: vars ?? {}, env_vars: envVars ?? {} },
      properties: {
        model: spec.model,
        given: given.map(({ input, fixture }, index) => ({ input, ...fixtureToDict(fixture, spec.given?.[index]) })),
        expect: fixtureToDict(expect, spec.expect),
        overrides: spec.overrides ? { macros: macros ?? {}, vars: vars ?? {}, env_vars: envVars ?? {} } : null,
        schema: model.relation.schema,
        versions: spec.versions ? { include: null, exclude: null, ...spec.versions } : null,
        version: model.version ?? null,
      },
    }));
}

function isIncluded({ version }: ModelNode, { versions }: UnitTestSpec): boolean {
  const has = (list: readonly (string | number)[]): boolean => list.map(String).includes(String(version));
  return versions?.include ? has(versions.include) : !has(versions?.exclude ?? []);
}

function fixtureToDict(fixture: Fixture, spec: FixtureSpec | undefined): object {
  return {
    rows: fixture.format === "sql" ? fixture.sql : fixture.rows,
    format: spec?.format,
    fixture: spec?.fixture ?? null,
  };
}

/** An input that is a seed and gives no rows takes the seed's own. */
async function readFixture(
  { root }: Parsing,
  pkg: PackageSource,
  { value, locate }: Located<FixtureSpec>,
  seed?: SeedNode,
): Promise<Fixture> {
  const { format, rows, fixture } = value;
  if (Array.isArray(rows) && format === "dict") return { format: "rows", rows };
  if (typeof rows === "string" && format !== "dict") {
    return format === "sql" ? { format, sql: rows } : readCsv(Buffer.from(rows), { file: locate(["rows"]).file });
  }
  if (rows) {
    const hint =
      format === "dict" ? "For text, set `format: csv` or `format: sql`." : "For a list, leave out 'format'.";
    throw projectError(`These rows do not suit the format '${format}'.`, locate(["rows"]), hint);
  }
  if (!fixture) {
    if (seed !== undefined) {
      const { file } = seed.location;
      const { delimiter, encoding } = seed.config;
      return readCsv(readFileSync(resolve(root.dir, file)), { file, delimiter, encoding });
    }
    throw projectError("This needs 'rows' or 'fixture'.", locate([]), "For no rows, write `rows: []`.");
  }
  const extension = format === "sql" ? ".sql" : ".csv";
  const files = pkg
    .find(pkg.spec["test-paths"])
    .filter((file) => file.folders[0] === "fixtures" && file.extension === extension);
  const found = files.find(({ stem }) => stem === fixture);
  if (found === undefined) {
    const hint =
      didYouMean(
        fixture,
        files.map(({ stem }) => stem),
      ) ?? "Put it in the folder tests/fixtures.";
    throw projectError(`There is no fixture ${fixture}${extension}.`, locate(["fixture"]), hint);
  }
  const file = pkg.file.prefix + found.originalFilePath;
  const text = readText(root.dir, file);
  return format === "sql" ? { format, sql: text.trim() } : readCsv(Buffer.from(text), { file });
}

async function readCsv(bytes: Buffer, options: Pick<CsvOptions, "file" | "delimiter" | "encoding">): Promise<Fixture> {
  if (bytes.every((byte) => byte <= 0x20)) return NO_ROWS;
  const { openCsv } = await import("../../extract/formats/csv.ts");
  const { header, batches } = await openCsv([bytes], { ...options, padRows: true });
  const rows: Record<string, string | null>[] = [];
  for await (const batch of batches) {
    for (const cells of batch.rows)
      rows.push(Object.fromEntries(header.map((name, index) => [name, cells[index] || null])));
  }
  return { format: "rows", rows };
}
