import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Invocation } from "../../invocation.ts";
import { DBT_VERSION, meetsVersions } from "../dbt-version.ts";
import { fileFinder, readText, type FoundFile } from "../files.ts";
import { readDeclaredPackages } from "../packages/declared.ts";
import { projectError, type Problems } from "../problems.ts";
import type { MacroFile, ProjectSettings } from "../project.ts";
import type { YamlScope } from "../render-yaml.ts";
import {
  projectFormatIn,
  readProjectFile,
  readProjectSpec,
  type ProjectFile,
  type ProjectSpec,
} from "./project-file.ts";
import { readRoot, targetDirOf, type Root } from "./root.ts";
import { resolveTarget } from "./target.ts";
import { readProjectVars } from "./vars.ts";

/** The root project or an installed package, while it is read. */
export interface PackageSource {
  readonly name: string;
  readonly dir: string;
  readonly file: ProjectFile;
  readonly spec: ProjectSpec;
  readonly vars: Record<string, unknown>;
  readonly find: (searchPaths: readonly string[]) => FoundFile[];
}

/** What every stage of loading works from. */
export interface Workspace {
  readonly invocation: Invocation;
  readonly problems: Problems;
  readonly settings: ProjectSettings;
  readonly root: PackageSource;
  /** The root project first. */
  readonly packages: readonly PackageSource[];
}

/** Reads the root project's settings, its target and its installed packages. */
export function openWorkspace(invocation: Invocation): Workspace {
  const opened = readRoot(invocation);
  const { file, problems } = opened;
  const target = problems.attempt(() => resolveTarget(file, opened.scope, problems));
  if (target === undefined) throw problems.toError();
  const root = readPackage(file, { ...opened.scope, target }, opened);
  const installed = readInstalled(root, { invocation, vars: opened.commandLineVars, target }, opened);
  const packages = [root, ...installed];
  checkRequiredVersion(root, problems);

  const { spec } = root;
  const settings: ProjectSettings = {
    name: root.name,
    dir: root.dir,
    format: file.format,
    targetDir: targetDirOf(spec, invocation),
    target,
    packages: new Map(
      packages.map(({ name, dir, vars, spec: { version } }) => [
        name,
        { name, dir, vars, version: version?.toString() ?? null },
      ]),
    ),
    dispatch: new Map(spec.dispatch?.map((entry) => [entry.macro_namespace, entry.search_order])),
    quoting: {
      database: spec.quoting?.database ?? true,
      schema: spec.quoting?.schema ?? true,
      identifier: spec.quoting?.identifier ?? true,
    },
    flags: spec.flags ?? {},
    macroFiles: packages.flatMap((pkg) => readMacroFiles(pkg, root.dir, problems)),
  };
  return { invocation, problems, settings, root, packages };
}

function readPackage(file: ProjectFile, scope: YamlScope, root: Root): PackageSource {
  const spec = readProjectSpec(file, scope, root.problems);
  const ownVars = file === root.file ? {} : readProjectVars(file)(spec.name);
  const vars = { ...ownVars, ...root.varsFor(spec.name) };
  return { name: spec.name, dir: file.dir, file, spec, vars, find: fileFinder(file.dir) };
}

function readInstalled(project: PackageSource, scope: YamlScope, root: Root): PackageSource[] {
  const installPath = project.spec["packages-install-path"];
  const installDir = resolve(project.dir, installPath);
  const dirs = (existsSync(installDir) ? readdirSync(installDir).sort() : [])
    .filter((name) => !name.startsWith("."))
    .map((name) => join(installDir, name))
    .filter((dir) => projectFormatIn(dir) !== undefined);
  const declared = root.problems.attempt(() => readDeclaredPackages(project.dir));
  if (declared !== undefined && declared.value.length > dirs.length) {
    const message = `Not every package is installed: ${declared.value.length} listed, ${dirs.length} in ${installPath}.`;
    root.problems.error(message, declared.locate([]), "Run `tsdbt deps`.");
    throw root.problems.toError();
  }
  const names = new Set([project.name]);
  return dirs.map((dir) => {
    const pkg = readPackage(readProjectFile(project.dir, dir, root.problems), scope, root);
    if (names.has(pkg.name)) {
      const hint = `Remove one of them from ${installPath}, or run \`tsdbt deps\`.`;
      throw projectError(`Two packages are named '${pkg.name}'.`, pkg.file.locate(["name"]), hint);
    }
    names.add(pkg.name);
    return pkg;
  });
}

function checkRequiredVersion({ spec, file }: PackageSource, problems: Problems): void {
  if (meetsVersions(DBT_VERSION, spec["require-dbt-version"])) return;
  const message = `This project asks for another version of dbt than ${DBT_VERSION}, which tsdbt follows.`;
  problems.warn(message, file.locate(["require-dbt-version"]));
}

function readMacroFiles(pkg: PackageSource, rootDir: string, problems: Problems): MacroFile[] {
  const genericTests = pkg.find(pkg.spec["test-paths"]).filter(({ folders }) => folders[0] === "generic");
  return [...pkg.find(pkg.spec["macro-paths"]), ...genericTests]
    .filter(({ extension }) => extension === ".sql")
    .flatMap(({ originalFilePath }) => {
      const file = pkg.file.prefix + originalFilePath;
      const source = problems.attempt(() => readText(rootDir, file));
      return source === undefined ? [] : [{ packageName: pkg.name, originalFilePath, file, source }];
    });
}
