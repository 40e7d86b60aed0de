import { type SourceLocation, TsdbtError } from "../../errors/error.ts";
import type { MacroFile, ProjectSettings } from "../../manifest/project.ts";
import { type Block, scanBlocks } from "../language/blocks.ts";
import { defineMacro, type Macro } from "../language/macro.ts";

export interface MacroDefinition {
  readonly uniqueId: string;
  /** As dbt names it: `test_x` for a test block, `materialization_x_default` for a materialization. */
  readonly name: string;
  readonly packageName: string;
  readonly originalFilePath: string;
  readonly location: SourceLocation;
  /** The whole block. */
  readonly sql: string;
  readonly macro: Macro;
}

/** In the order that `adapter.dispatch` tries them. */
export const DISPATCH_PREFIXES = ["postgres__", "default__"];

/** What the unique id of a built-in macro starts with. */
export const BUILT_IN_PREFIX = "macro.dbt.";

const BUILT_IN_MATERIALIZATIONS = new Set(
  "table view incremental materialized_view ephemeral seed snapshot test unit".split(" "),
);

/** The macros of a project and its packages. Built-in macros are not here. */
export class MacroRegistry {
  private readonly root: string;
  private readonly dispatchOrders: ProjectSettings["dispatch"];
  private readonly packagesReplaceBuiltIns: boolean;
  private readonly packages = new Map<string, Map<string, MacroDefinition>>();
  /** Asked for every node and test. */
  private readonly replacements = new Map<string, MacroDefinition | undefined>();
  private readonly committing = new Map<string, boolean>();
  private readonly loadErrors: TsdbtError[] = [];

  constructor(settings: ProjectSettings) {
    this.root = settings.name;
    this.dispatchOrders = settings.dispatch;
    this.packagesReplaceBuiltIns =
      settings.flags.require_explicit_package_overrides_for_builtin_materializations === false;
    for (const name of settings.packages.keys()) this.packages.set(name, new Map());
    for (const file of settings.macroFiles) {
      collectError(this.loadErrors, () => {
        for (const block of scanBlocks(file.source, { file: file.file }, ["macro", "test", "materialization"])) {
          collectError(this.loadErrors, () => this.add(file, block));
        }
      });
    }
  }

  private add({ packageName, originalFilePath }: MacroFile, block: Block): void {
    const { kind, location, text } = block;
    const macro = defineMacro(block);
    const name = kind === "macro" ? block.name : `${kind}_${block.name}${kind === "test" ? "" : `_${macro.adapter}`}`;
    const earlier = this.inPackage(packageName, name)?.location;
    if (earlier) {
      throw new TsdbtError("project", `The macro '${name}' is defined twice in ${packageName}.`, {
        location,
        hint: `Rename this one, or the one at ${earlier.file}:${earlier.line}.`,
      });
    }
    const uniqueId = `macro.${packageName}.${name}`;
    const definition = { uniqueId, name, packageName, originalFilePath, location, sql: text, macro };
    this.packages.get(packageName)?.set(name, definition);
  }

  /** Every mistake in the macro files. Asking parses all of them. */
  get errors(): TsdbtError[] {
    const errors = [...this.loadErrors];
    for (const { macro } of this.all()) collectError(errors, () => macro.check());
    return errors;
  }

  all(): MacroDefinition[] {
    return [...this.packages.values()].flatMap((macros) => [...macros.values()]);
  }

  hasPackage(packageName: string): boolean {
    return this.packages.has(packageName);
  }

  namesIn(packageName: string): string[] {
    return [...(this.packages.get(packageName)?.keys() ?? [])];
  }

  inPackage(packageName: string, name: string): MacroDefinition | undefined {
    return this.packages.get(packageName)?.get(name);
  }

  /** What a bare name means in a package's nodes: its own macro, or else the root project's. */
  visibleFrom(packageName: string, name: string): MacroDefinition | undefined {
    return this.inPackage(packageName, name) ?? this.inPackage(this.root, name);
  }

  /** Likewise for a name that may be written `package.name`. */
  find(dottedName: string, fromPackage: string): MacroDefinition | undefined {
    const [first = "", second] = dottedName.split(".");
    return second === undefined ? this.visibleFrom(fromPackage, first) : this.inPackage(first, second);
  }

  /** On the command line, a bare name may be any package's macro. */
  findOperation(name: string): MacroDefinition | undefined {
    return this.find(name, this.root) ?? this.all().find((macro) => macro.name === name);
  }

  findTest(name: string, fromPackage: string, namespace?: string): MacroDefinition | undefined {
    return this.find(`${namespace === undefined ? "" : `${namespace}.`}test_${name}`, fromPackage);
  }

  /** A package's own version of a built-in materialization counts only if the root project says so, as in dbt. */
  findMaterialization(name: string): MacroDefinition | undefined {
    const isReserved = BUILT_IN_MATERIALIZATIONS.has(name) && !this.packagesReplaceBuiltIns;
    const candidates = isReserved ? [this.root] : [...this.packages.keys()];
    return ["postgres", "default"]
      .flatMap((adapter) => candidates.map((it) => this.inPackage(it, `materialization_${name}_${adapter}`)))
      .find((definition) => definition !== undefined);
  }

  /** The packages that a dispatch searches, where `dbt` stands for the built-ins. `undefined` means bare names. */
  searchOrder(namespace: string | null): readonly string[] | undefined {
    if (namespace === null) return undefined;
    const isKnown = namespace === "dbt" || this.hasPackage(namespace);
    return this.dispatchOrders.get(namespace) ?? (isKnown ? [this.root, namespace] : undefined);
  }

  /** The macro that replaces a built-in one, by its own name or by one that it dispatches to. */
  replacementOf(name: string, fromPackage: string): MacroDefinition | undefined {
    const key = `${fromPackage}.${name}`;
    if (!this.replacements.has(key)) {
      this.replacements.set(key, this.visibleFrom(fromPackage, name) ?? this.implementationOf(name, "dbt"));
    }
    return this.replacements.get(key);
  }

  private implementationOf(name: string, namespace: string): MacroDefinition | undefined {
    return (this.searchOrder(namespace) ?? [])
      .flatMap((packageName) => DISPATCH_PREFIXES.map((prefix) => this.inPackage(packageName, prefix + name)))
      .find((definition) => definition !== undefined);
  }

  /** Whether a macro, or any that it can reach, calls `adapter.commit`. */
  mayCommit(uniqueId: string): boolean {
    const known = this.committing.get(uniqueId);
    if (known !== undefined) return known;
    const reached = new Set([uniqueId]);
    let commits = false;
    for (const id of reached) {
      const definition = this.find(id.slice("macro.".length), this.root);
      commits ||= definition?.macro.calledNames().includes("adapter.commit") === true;
      for (const next of definition && !commits ? this.dependenciesOf(definition) : []) reached.add(next);
    }
    this.committing.set(uniqueId, commits);
    return commits;
  }

  /** The unique ids of the macros that this one calls by name, or may reach through `adapter.dispatch`. */
  dependenciesOf(definition: MacroDefinition): string[] {
    const { macro, packageName, name } = definition;
    const called = macro.calledNames();
    const found = called.map((calledName) => this.find(calledName, packageName));
    if (called.includes("adapter.dispatch")) found.push(this.implementationOf(name, packageName));
    return [...new Set(found.flatMap((it) => it?.uniqueId ?? []))];
  }
}

function collectError(errors: TsdbtError[], work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof TsdbtError)) throw error;
    errors.push(error);
  }
}

const registries = new WeakMap<ProjectSettings["macroFiles"], MacroRegistry>();

/** Loading and rendering share one registry, so that each macro is parsed once. */
export function macrosOf(settings: ProjectSettings): MacroRegistry {
  const registry = registries.get(settings.macroFiles) ?? new MacroRegistry(settings);
  registries.set(settings.macroFiles, registry);
  return registry;
}
