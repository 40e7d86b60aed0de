import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../files.ts";
import { isDict } from "../plain-data.ts";
import { projectError } from "../problems.ts";
import { parseYaml, within, type Located } from "../yaml.ts";

/** The entries of the `packages.yml` or `dependencies.yml` in `dir`, as written. `prefix` leads its name in errors. */
export function readDeclaredPackages(dir: string, prefix = ""): Located<readonly unknown[]> | undefined {
  const [first, second] = ["packages.yml", "dependencies.yml"]
    .filter((name) => existsSync(join(dir, name)))
    .map((name) => parseYaml(readText(dir, name), prefix + name))
    .flatMap(({ value, locate }) => {
      const { packages = null, projects } = isDict(value) ? value : { packages: value, projects: null };
      if (Array.isArray(projects) && projects.length > 0) {
        const hint = "Install the other project as a package, or declare its tables as sources.";
        throw projectError("Dependencies on other projects are not supported.", locate(["projects"]), hint);
      }
      if (packages === null) return [];
      if (Array.isArray(packages) && isDict(value)) return [{ value: packages, locate: within(locate, "packages") }];
      throw projectError("This file must hold a list under `packages:`.", locate(["packages"]));
    });
  if (second !== undefined) {
    throw projectError("Packages are listed in both packages.yml and dependencies.yml.", second.locate([]));
  }
  return first;
}
