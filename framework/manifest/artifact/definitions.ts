import { BUILT_IN_PREFIX } from "../../template/macros/registry.ts";
import type { ProjectNode } from "../nodes.ts";
import type { Parsing } from "../parse/parsing.ts";
import { distinct } from "../plain-data.ts";
import type { Dict, MacroEntry } from "../project.ts";
import type { Entry } from "../properties/entries.ts";
import type { Spec } from "../properties/shapes.ts";

/** The project's and its packages' macros as `manifest.json` holds them. */
export function macroEntries(
  { templates }: Parsing,
  patches: readonly Entry<Spec<"macros">>[],
): Record<string, MacroEntry> {
  const described = new Map(patches.map((entry) => [`macro.${entry.origin.pkg.name}.${entry.value.name}`, entry]));
  const entries = templates.macros.all().map((macro): [string, MacroEntry] => {
    const { value: patch, origin } = described.get(macro.uniqueId) ?? {};
    return [
      macro.uniqueId,
      {
        name: macro.name,
        resource_type: "macro",
        package_name: macro.packageName,
        path: macro.originalFilePath,
        original_file_path: macro.originalFilePath,
        unique_id: macro.uniqueId,
        macro_sql: macro.sql,
        depends_on: { macros: templates.macros.dependenciesOf(macro) },
        description: patch?.description ?? "",
        meta: patch?.config?.meta ?? patch?.meta ?? {},
        docs: { show: true, node_color: null, ...patch?.docs },
        patch_path: origin === undefined ? null : `${origin.pkg.name}://${origin.file.originalFilePath}`,
        arguments: (patch?.arguments ?? []).map(({ name, type, description }) => ({
          name,
          type: type ?? null,
          description: description ?? "",
        })),
        supported_languages: null,
      },
    ];
  });
  return Object.fromEntries(entries);
}

/** The built-in macros that nodes call, so that every id in `depends_on` leads somewhere. They have no text. */
export function builtInMacroEntries(nodes: readonly ProjectNode[]): [string, Dict][] {
  const ids = distinct(nodes.flatMap((node) => ("macros" in node ? node.macros : [])));
  return ids
    .filter((id) => id.startsWith(BUILT_IN_PREFIX))
    .map((id) => [
      id,
      {
        name: id.slice(BUILT_IN_PREFIX.length),
        resource_type: "macro",
        package_name: "dbt",
        path: "",
        original_file_path: "",
        unique_id: id,
        macro_sql: "",
        depends_on: { macros: [] },
      },
    ]);
}

export function groupEntries(groups: readonly Entry<Spec<"groups">>[]): Record<string, Dict> {
  const entries = groups.map(({ value, origin: { pkg, file } }): [string, Dict] => {
    const id = `group.${pkg.name}.${value.name}`;
    return [
      id,
      {
        name: value.name,
        resource_type: "group",
        package_name: pkg.name,
        path: file.path,
        original_file_path: file.originalFilePath,
        unique_id: id,
        owner: { email: null, name: null, ...value.owner },
        description: value.description ?? null,
        config: { meta: {}, ...value.config },
      },
    ];
  });
  return Object.fromEntries(entries);
}
