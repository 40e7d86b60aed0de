import { readLayer } from "../config/layer.ts";
import type { ResourceType } from "../config/tree.ts";
import type { BaseConfig } from "../node-config.ts";
import type { NodeBase } from "../nodes.ts";
import { distinct } from "../plain-data.ts";
import type { Dict } from "../project.ts";
import type { Entry } from "../properties/entries.ts";
import { within } from "../yaml.ts";
import type { Parsing } from "./parsing.ts";

type Declaration = Entry<{ name: string; description?: string | null; config?: Dict | null }>;

/** What nodes that exist only in a property file have in common. `parentName` comes before the name in its id. */
export function declaredNode<T extends ResourceType>(
  { trees, problems }: Parsing,
  resourceType: T,
  { value, locate, origin }: Declaration,
  ...parentName: string[]
): NodeBase & { readonly resourceType: T; readonly config: BaseConfig } {
  const { pkg, file, strictness } = origin;
  const fqn = [pkg.name, ...file.folders, ...parentName, value.name];
  const layer = readLayer({ value: value.config ?? {}, locate: within(locate, "config") }, problems, strictness);
  const resolved = trees.resolve(resourceType, pkg, fqn, [layer]);
  const config = resolved.config as BaseConfig;
  return {
    resourceType,
    uniqueId: [resourceType, pkg.name, ...parentName, value.name].join("."),
    name: value.name,
    packageName: pkg.name,
    fqn,
    path: file.path,
    originalFilePath: file.originalFilePath,
    location: locate(["name"]),
    description: value.description ?? "",
    tags: distinct(config.tags),
    dependsOn: [],
    config,
    unrenderedConfig: resolved.unrendered,
  };
}
