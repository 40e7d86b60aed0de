import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { TsdbtError } from "../../errors/error.ts";
import { didYouMean } from "../../errors/suggest.ts";
import type { Invocation } from "../../invocation.ts";
import { readFolderSpec } from "../../manifest/settings/project-file.ts";
import { readRoot, targetDirOf } from "../../manifest/settings/root.ts";
import { sitesDirOf } from "./site-files.ts";

export interface Preview {
  /** The folder to serve. */
  readonly dir: string;
  /** Each site's address, relative to that folder's. */
  readonly sites: readonly { readonly name: string; readonly path: string }[];
}

/** One assembled site, or all of them side by side. Needs no target, so no database settings either. */
export function findAssembled(invocation: Invocation, wanted: string | undefined): Preview {
  const { file, scope, problems } = readRoot(invocation);
  const parent = sitesDirOf(targetDirOf(readFolderSpec(file, scope, problems), invocation));
  const all = (existsSync(parent) ? readdirSync(parent) : []).filter((name) => !name.startsWith(".")).sort();
  const names = all.filter((name) => name === (wanted ?? name));
  const [first] = names;
  if (first === undefined) {
    throw new TsdbtError("usage", `No site ${wanted === undefined ? "" : `'${wanted}' `}has been assembled.`, {
      hint: didYouMean(wanted ?? "", all) ?? "Declare it under `sites:` in manifest.yml, and run `tsdbt site`.",
    });
  }
  if (names.length === 1) return { dir: join(parent, first), sites: [{ name: first, path: "" }] };
  return { dir: parent, sites: names.map((name) => ({ name, path: `${name}/` })) };
}
