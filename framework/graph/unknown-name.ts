import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { TsdbtError } from "../errors/error.ts";
import { didYouMean } from "../errors/suggest.ts";
import type { ProjectNode } from "../manifest/nodes.ts";
import type { Project } from "../manifest/project.ts";
import { projectPath } from "./methods.ts";
import { selectorError, type Criterion } from "./selection.ts";
import { hasWildcard } from "./wildcard.ts";

function prefixes(parts: readonly string[], separator: string): string[] {
  return parts.map((_, index) => parts.slice(0, index + 1).join(separator));
}

/** The error for a term that matched no node, if it names something that does not exist at all. */
export function unknownNameError({ method, value, location }: Criterion, project: Project): TsdbtError | undefined {
  if (hasWildcard(value)) return undefined;
  const nodes = [...project.nodes.values()];
  const unknown = (what: string, hint: string | undefined): TsdbtError =>
    selectorError(`There is no ${what} '${value}'.`, hint ?? "`tsdbt ls` lists what can be selected.", location);
  const nearest = (namesOf: (node: ProjectNode) => string[], typed = value): string | undefined =>
    didYouMean(typed, new Set(nodes.flatMap(namesOf)));

  switch (method) {
    case "fqn": {
      if (project.packages.has(value)) return undefined;
      const folder = value.replace(new RegExp(`^${project.name}\\.`), "").replaceAll(".", "/");
      if (project.modelDirs.some((dir) => existsSync(join(dir, folder)))) return undefined;
      const hint =
        misplacedName(value, nodes) ??
        nearest((node) =>
          node.resourceType === "source"
            ? []
            : [node.name, ...prefixes(node.fqn.slice(1), "."), ...prefixes(node.fqn, ".")],
        );
      return unknown("node or folder", hint);
    }
    case "path": {
      const path = projectPath(value, project);
      if (existsSync(join(project.dir, path))) return undefined;
      const paths = new Set(nodes.flatMap((node) => prefixes(node.location.file.split("/"), "/")));
      const longer = [...paths].find((each) => each.endsWith(`/${path}`));
      return unknown("path", longer === undefined ? didYouMean(path, paths) : `Did you mean '${longer}'?`);
    }
    case "file":
      return unknown(
        "file",
        nearest((node) => [basename(node.originalFilePath)]),
      );
    case "source":
      return unknown(
        "source",
        misplacedName(value, nodes) ??
          nearest((node) => (node.resourceType === "source" ? prefixes([node.sourceName, node.name], ".") : [])),
      );
    case "export":
    case "exposure":
    case "unit_test":
      return unknown(
        method.replace("_", " "),
        nearest((node) => (node.resourceType === method ? [node.name] : [])),
      );
    default:
      return undefined;
  }
}

/** A hint for the name of a source, a table or an inner folder, which are selected otherwise. */
function misplacedName(value: string, nodes: readonly ProjectNode[]): string | undefined {
  for (const node of nodes) {
    if (node.resourceType === "source") {
      const full = `${node.sourceName}.${node.name}`;
      if ([node.sourceName, node.name, full].includes(value))
        return `Did you mean 'source:${value === node.name ? full : value}'?`;
    } else if (node.fqn.includes(value)) {
      return `Did you mean '${node.fqn.slice(1, node.fqn.indexOf(value) + 1).join(".")}'?`;
    }
  }
  return undefined;
}
