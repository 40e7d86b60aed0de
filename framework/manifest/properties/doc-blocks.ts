import { didYouMean } from "../../errors/suggest.ts";
import { scanBlocks } from "../../template/language/blocks.ts";
import { renderValue } from "../../template/parse/render-value.ts";
import { readText } from "../files.ts";
import { projectError } from "../problems.ts";
import type { Dict } from "../project.ts";
import { allSearchPaths } from "../settings/project-file.ts";
import type { Workspace } from "../settings/workspace.ts";

interface DocBlock extends Dict {
  readonly name: string;
  readonly original_file_path: string;
  readonly block_contents: string;
}

export interface DocBlocks {
  /** As `manifest.json` holds them, by unique id. */
  readonly entries: Readonly<Record<string, DocBlock>>;
  /** What `doc()` returns in a file of `fromPackage`. */
  readonly find: (name: string, packageName: string | undefined, fromPackage: string) => string;
}

export function readDocBlocks({ packages, root, problems, invocation }: Workspace): DocBlocks {
  const entries: Record<string, DocBlock> = {};
  for (const pkg of packages) {
    for (const { extension, path, originalFilePath } of pkg.find(pkg.spec["docs-paths"] ?? allSearchPaths(pkg.spec))) {
      if (extension !== ".md") continue;
      const file = pkg.file.prefix + originalFilePath;
      const blocks = problems.attempt(() =>
        scanBlocks(readText(root.dir, file), { file, line: 1, column: 1 }, ["docs"]),
      );
      for (const { name, body, location, bodyLocation } of blocks ?? []) {
        const id = `doc.${pkg.name}.${name}`;
        const other = entries[id]?.original_file_path;
        if (other !== undefined) problems.error(`The doc block '${name}' is also defined in ${other}.`, location);
        const contents = problems.attempt(() => renderValue(body, bodyLocation, { invocation }));
        entries[id] = {
          name,
          resource_type: "doc",
          package_name: pkg.name,
          path,
          original_file_path: originalFilePath,
          unique_id: id,
          block_contents: typeof contents === "string" ? contents.replaceAll("\r\n", "\n").trim() : "",
        };
      }
    }
  }
  const find: DocBlocks["find"] = (name, packageName, fromPackage) => {
    const order =
      packageName === undefined ? [root.name, fromPackage, ...packages.map((pkg) => pkg.name)] : [packageName];
    const block = order.map((each) => entries[`doc.${each}.${name}`]).find((each) => each !== undefined);
    if (block !== undefined) return block.block_contents;
    const names = Object.values(entries).map((each) => each.name);
    const hint = didYouMean(name, names) ?? `Define it in a .md file: {% docs ${name} %} ... {% enddocs %}`;
    throw projectError(`There is no doc block '${name}'.`, undefined, hint);
  };
  return { entries, find };
}
