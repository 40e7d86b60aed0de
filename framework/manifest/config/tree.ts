import { didYouMean } from "../../errors/suggest.ts";
import type { ProjectNode } from "../nodes.ts";
import { isDict } from "../plain-data.ts";
import type { Dict, Locate } from "../project.ts";
import { isHookKey } from "../render-yaml.ts";
import type { ProjectSpec } from "../settings/project-file.ts";
import type { PackageSource, Workspace } from "../settings/workspace.ts";
import { within } from "../yaml.ts";
import { DEFAULT_CONFIGS } from "./defaults.ts";
import { CONFIG_KEYS } from "./keys.ts";
import { applyLayers, readLayer, type Layer, type Resolved } from "./layer.ts";

/** Exports take no config from the project file's trees. */
export type ResourceType = Exclude<ProjectNode["resourceType"], "export">;

/** One folder's level in a project file's config, such as `models: city: staging:`. */
interface Level {
  /** From the top of the tree down to this level. */
  readonly layers: readonly Layer[];
  readonly children: ReadonlyMap<string, Level>;
  readonly locate: Locate;
  /** Those layers over each type's defaults. */
  readonly resolved: Partial<Record<ResourceType, Resolved>>;
  /** The names that nodes have at the next level down. */
  readonly namesBelow: Set<string>;
}

const SECTIONS: Readonly<Record<ResourceType, keyof ProjectSpec>> = {
  model: "models",
  analysis: "models",
  operation: "models",
  seed: "seeds",
  snapshot: "snapshots",
  source: "sources",
  test: "data_tests",
  unit_test: "unit_tests",
  exposure: "exposures",
  metric: "metrics",
  semantic_model: "semantic-models",
  saved_query: "saved-queries",
};

/** The config that project files give to nodes by their path. */
export class ConfigTrees {
  readonly #workspace: Workspace;
  readonly #trees = new Map<string, Level>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** dbt's precedence: the node's own project file, then `layers`, and for a package's node the root project's file. */
  resolve(type: ResourceType, pkg: PackageSource, fqn: readonly string[], layers: readonly Layer[]): Resolved {
    const { root } = this.#workspace;
    const level = this.#levelOf(type, pkg, fqn);
    const defaults = { config: DEFAULT_CONFIGS[type], unrendered: {}, layers: [] };
    const base = (level.resolved[type] ??= applyLayers(defaults, level.layers));
    return applyLayers(base, pkg === root ? layers : [...layers, ...this.#levelOf(type, root, fqn).layers]);
  }

  /** Warns of each path in the root project's file that no node stands under. Call it once all nodes are read. */
  warnOfUnusedPaths(): void {
    const { root, problems } = this.#workspace;
    const visit = (level: Level, path: string): void => {
      for (const [name, child] of level.children) {
        if (level.namesBelow.has(name)) visit(child, `${path}.${name}`);
        else {
          const hint = Object.hasOwn(CONFIG_KEYS, name)
            ? `Write '+${name}' to set it.`
            : didYouMean(name, level.namesBelow);
          problems.warnAs(
            "UnusedResourceConfigPath",
            `The config under ${path}.${name} applies to nothing.`,
            child.locate([], "key"),
            hint,
          );
        }
      }
    };
    for (const section of new Set(Object.values(SECTIONS))) {
      const tree = this.#treeOf(root, section);
      // A new project has config for folders that it will generate later.
      if (tree.namesBelow.size > 0) visit(tree, section);
    }
  }

  #levelOf(type: ResourceType, pkg: PackageSource, fqn: readonly string[]): Level {
    let level = this.#treeOf(pkg, SECTIONS[type]);
    for (const name of fqn) {
      if (level.children.size === 0) break;
      level.namesBelow.add(name);
      const child = level.children.get(name);
      if (child === undefined) break;
      level = child;
    }
    return level;
  }

  #treeOf(pkg: PackageSource, section: keyof ProjectSpec): Level {
    const id = `${pkg.name}.${section}`;
    let tree = this.#trees.get(id);
    if (tree === undefined) {
      const key = section === "data_tests" && pkg.spec.data_tests === undefined ? "tests" : section;
      tree = this.#readLevel(pkg, pkg.spec[key], pkg.file.value[key], within(pkg.file.locate, key), []);
      this.#trees.set(id, tree);
    }
    return tree;
  }

  #readLevel(pkg: PackageSource, rendered: unknown, raw: unknown, locate: Locate, above: readonly Layer[]): Level {
    const entries = Object.entries(isDict(rendered) ? rendered : {});
    const rawLevel: Dict = isDict(raw) ? raw : {};
    // Without a plus, a mapping is a folder. dbt reads it so too, but a hook can only be a hook.
    const isFolder = ([key, value]: [string, unknown]): boolean =>
      !key.startsWith("+") && !isHookKey(key) && (isDict(value) || (value === null && !(key in CONFIG_KEYS)));
    const spellings = new Map(
      entries.filter((entry) => !isFolder(entry)).map(([key]) => [key.replace(/^\+\s*/, ""), key]),
    );
    const pick = (level: Dict): Dict =>
      Object.fromEntries([...spellings].map(([key, spelled]) => [key, level[spelled]]));
    const locateKey: Locate = ([key, ...rest], part) => locate([spellings.get(String(key)) ?? "", ...rest], part);

    const value = pick(Object.fromEntries(entries));
    const layer = readLayer({ value, locate: locateKey }, this.#workspace.problems, pkg.file.strictness);
    const layers = spellings.size === 0 ? above : [...above, { ...layer, written: pick(rawLevel) }];
    const children = entries
      .filter((entry) => isFolder(entry) && entry[1] !== null)
      .map(([key, child]) => [key, this.#readLevel(pkg, child, rawLevel[key], within(locate, key), layers)] as const);
    return { layers, children: new Map(children), locate, resolved: {}, namesBelow: new Set() };
  }
}
