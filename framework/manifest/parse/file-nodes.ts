import { type SourceLocation, TsdbtError } from "../../errors/error.ts";
import { scanBlocks } from "../../template/language/blocks.ts";
import { readHooks } from "../config/hooks.ts";
import { readText, type FoundFile } from "../files.ts";
import type { SqlNode } from "../nodes.ts";
import type { Entry } from "../properties/entries.ts";
import type { Spec } from "../properties/shapes.ts";
import type { PackageSource } from "../settings/workspace.ts";
import { within } from "../yaml.ts";
import { repeatDrafts } from "./for-each.ts";
import type { Parsing } from "./parsing.ts";
import { matchPatches, type Patch } from "./patches.ts";
import { buildSqlNode, NO_CALLS, type Draft } from "./sql-node.ts";

type FileKind = "model" | "seed" | "analysis" | "test" | "snapshot";

function filesOf({ packages }: Parsing, kind: FileKind, ...extensions: string[]): [PackageSource, FoundFile][] {
  return packages.flatMap((pkg) =>
    pkg
      .find(pkg.spec[`${kind}-paths`])
      .filter((file) => extensions.includes(file.extension))
      .map((file): [PackageSource, FoundFile] => [pkg, file]),
  );
}

/** `text` without the space around it, as dbt keeps it, and where it then starts. */
function trimmed(text: string, start: SourceLocation): Pick<Draft, "rawCode" | "location"> {
  const rawCode = text.trim();
  const lead = text.slice(0, text.length - text.trimStart().length).split("\n");
  const column = (lead.length > 1 ? 1 : (start.column ?? 1)) + (lead.at(-1)?.length ?? 0);
  return { rawCode, location: { file: start.file, line: (start.line ?? 1) + lead.length - 1, column } };
}

function startOf(pkg: PackageSource, file: FoundFile): SourceLocation {
  return { file: pkg.file.prefix + file.originalFilePath, line: 1, column: 1 };
}

function draftOf(parsing: Parsing, resourceType: FileKind, pkg: PackageSource, file: FoundFile): Draft {
  const start = startOf(pkg, file);
  const isSql = file.extension === ".sql";
  const text = isSql ? parsing.problems.attempt(() => readText(parsing.root.dir, start.file)) : "";
  const lead = resourceType === "analysis" ? ["analysis"] : [];
  return {
    resourceType,
    pkg,
    name: file.stem,
    uniqueId: `${resourceType}.${pkg.name}.${file.stem}`,
    fqn: [pkg.name, ...lead, ...file.folders, file.stem],
    path: [...lead, file.path].join("/"),
    originalFilePath: file.originalFilePath,
    ...(isSql
      ? trimmed(text ?? "", start)
      : { rawCode: "", location: { file: start.file }, findCalls: () => NO_CALLS }),
  };
}

function buildAll(parsing: Parsing, kind: string, drafts: readonly Draft[], patches: readonly Patch[]): SqlNode[] {
  const isSwitchedOff = ({ resourceType, pkg, fqn }: Draft): boolean =>
    parsing.trees.resolve(resourceType, pkg, fqn, []).config.enabled === false;
  const matched = matchPatches(kind, drafts, patches, isSwitchedOff, parsing.problems);
  return drafts.map((draft) => {
    const patch = matched.get(draft);
    return buildSqlNode(parsing, patch !== undefined && kind === "model" ? asPatchedModel(draft, patch) : draft, patch);
  });
}

function asPatchedModel(draft: Draft, { name, version, deprecationDate, timeSpine }: Patch): Draft {
  const properties = { deprecation_date: deprecationDate ?? null, time_spine: timeSpine ?? null };
  const fields = { ...draft.fields, properties };
  if (version === undefined) return { ...draft, fields };
  const [uniqueId, fqn] = [
    `model.${draft.pkg.name}.${name}.v${version}`,
    [...draft.fqn.slice(0, -1), name, `v${version}`],
  ];
  return { ...draft, fields, name, uniqueId, fqn };
}

/** A `.ts` file that defines no model is some model's helper. */
async function codeDrafts(parsing: Parsing): Promise<Draft[]> {
  const { root, problems } = parsing;
  const drafts: Draft[] = [];
  for (const [pkg, file] of filesOf(parsing, "model", ".ts")) {
    const draft = draftOf(parsing, "model", pkg, file);
    if (!/\bdefineModel\s*[(<]/.test(problems.attempt(() => readText(root.dir, draft.location.file)) ?? "")) continue;
    const { loadCodeModel } = await import("./code-model.ts");
    try {
      const { code, rawCode } = await loadCodeModel(root.dir, draft.location.file);
      drafts.push({ ...draft, rawCode, findCalls: undefined, fields: { code } });
    } catch (error) {
      if (!(error instanceof TsdbtError)) throw error;
      problems.report("error", error);
      drafts.push(draft);
    }
  }
  return drafts;
}

export async function readModels(parsing: Parsing, patches: readonly Patch[]): Promise<SqlNode[]> {
  const drafts = filesOf(parsing, "model", ".sql", ".py").map(([pkg, file]) => draftOf(parsing, "model", pkg, file));
  return buildAll(parsing, "model", [...repeatDrafts(drafts, patches), ...(await codeDrafts(parsing))], patches);
}

export function readSeeds(parsing: Parsing, patches: readonly Patch[]): SqlNode[] {
  const drafts = filesOf(parsing, "seed", ".csv").map(([pkg, file]) => draftOf(parsing, "seed", pkg, file));
  return buildAll(parsing, "seed", drafts, patches);
}

export function readAnalyses(parsing: Parsing, patches: readonly Patch[]): SqlNode[] {
  const drafts = filesOf(parsing, "analysis", ".sql").map(([pkg, file]) => draftOf(parsing, "analysis", pkg, file));
  return buildAll(parsing, "analysis", drafts, patches);
}

export function readSingularTests(parsing: Parsing, patches: readonly Patch[]): SqlNode[] {
  const drafts = filesOf(parsing, "test", ".sql")
    .filter(([, { folders }]) => folders[0] !== "generic" && folders[0] !== "fixtures")
    .map(([pkg, file]) => draftOf(parsing, "test", pkg, file));
  return buildAll(parsing, "test", drafts, patches);
}

/** Snapshots from `{% snapshot %}` blocks, and from YAML entries that name a `relation`. */
export function readSnapshots(
  parsing: Parsing,
  entries: readonly Entry<Spec<"snapshots">>[],
  patches: readonly Patch[],
): SqlNode[] {
  const named = (pkg: PackageSource, name: string): Pick<Draft, "resourceType" | "pkg" | "name" | "uniqueId"> => ({
    resourceType: "snapshot",
    pkg,
    name,
    uniqueId: `snapshot.${pkg.name}.${name}`,
  });
  const fromBlocks = filesOf(parsing, "snapshot", ".sql").flatMap(([pkg, file]) => {
    const whole = draftOf(parsing, "snapshot", pkg, file);
    const blocks = parsing.problems.attempt(() => scanBlocks(whole.rawCode, whole.location, ["snapshot"])) ?? [];
    return blocks.map(({ name, body, bodyLocation }) => ({
      ...whole,
      ...named(pkg, name),
      fqn: [...whole.fqn, name],
      rawCode: body,
      location: bodyLocation,
    }));
  });
  const fromYaml = entries
    .filter(({ value }) => value.relation)
    .map(({ value: { name, relation }, locate, origin: { pkg, file } }) => ({
      ...named(pkg, name),
      fqn: [pkg.name, ...file.folders, name],
      path: `${file.path}/${name}.sql`,
      originalFilePath: file.originalFilePath,
      location: locate(["relation"]),
      rawCode: `select * from {{ ${relation} }}`,
    }));
  return buildAll(parsing, "snapshot", [...fromBlocks, ...fromYaml], patches);
}

/** `on-run-start` and `on-run-end` in the order that they run: the packages' hooks, then the root project's. */
export function readOperations(parsing: Parsing): SqlNode[] {
  const [, ...installed] = parsing.packages;
  return [...installed, parsing.root].flatMap((pkg) =>
    (["start", "end"] as const).flatMap((when) => {
      const key = `on-run-${when}` as const;
      const hooks = readHooks({ value: pkg.spec[key], locate: within(pkg.file.locate, key) }, parsing.problems);
      return hooks.map(({ sql, location = pkg.file.locate([key]) }, index) => {
        const name = `${pkg.name}-${key}-${index}`;
        return buildSqlNode(parsing, {
          resourceType: "operation",
          pkg,
          name,
          uniqueId: `operation.${pkg.name}.${name}`,
          fqn: [pkg.name, "hooks", name],
          path: `hooks/${name}.sql`,
          originalFilePath: `./${pkg.file.format}`,
          location,
          rawCode: sql,
          tags: [key],
          fields: { when, properties: { index } },
        });
      });
    }),
  );
}
