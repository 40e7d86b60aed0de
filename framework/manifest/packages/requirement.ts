import * as z from "zod";
import type { SourceLocation } from "../../errors/error.ts";
import { fromPlain } from "../../template/values/plain.ts";
import { toText } from "../../template/values/text.ts";
import { Float } from "../../template/values/value.ts";
import { checkShape, dictShape } from "../check-shape.ts";
import { isDict } from "../plain-data.ts";
import type { Problems } from "../problems.ts";
import type { Dict } from "../project.ts";
import { renderYaml, type YamlScope } from "../render-yaml.ts";
import { within, type Located } from "../yaml.ts";

// YAML reads a tag such as 1.0 or 2 as a number.
const version = z
  .union([z.string(), z.number(), z.instanceof(Float)], { error: "must be text" })
  .transform((value) => toText(fromPlain(value)));
const common = { name: z.string().nullish(), unrendered: dictShape.optional() };

const SHAPES = {
  local: z.strictObject({ local: z.string(), ...common }),
  git: z.strictObject({
    git: z.string(),
    revision: version.nullish(),
    subdirectory: z.string().nullish(),
    "warn-unpinned": z.boolean().nullish(),
    ...common,
  }),
  package: z.strictObject({
    package: z.string().regex(/^[\w-][\w.-]*\/[\w-][\w.-]*$/, "must be a name such as dbt-labs/dbt_utils"),
    version: z.union([z.array(version), version], { error: "is needed, as text or a list of text" }),
    install_prerelease: z.boolean().nullish(),
    ...common,
  }),
  tarball: z.strictObject({ tarball: z.string(), ...common }),
};

export type PackageSpec = z.infer<(typeof SHAPES)[keyof typeof SHAPES]>;

/** One entry of a list of packages. */
export interface Requirement<Spec extends PackageSpec = PackageSpec> {
  readonly spec: Spec;
  /** Before its Jinja was rendered, so without secrets. */
  readonly written: Dict;
  readonly location: SourceLocation;
  /** The folder that a local path starts from. */
  readonly from: string;
}

export function readRequirements(
  list: Located<readonly unknown[]>,
  from: string,
  scope: YamlScope,
  problems: Problems,
): Requirement[] {
  return list.value.flatMap((written, index) => {
    const locate = within(list.locate, index);
    const kind = isDict(written)
      ? (["local", "git", "package", "tarball"] as const).find((key) => key in written)
      : undefined;
    if (kind === undefined || !isDict(written)) {
      if (isDict(written) && "private" in written) {
        problems.error("'private' packages are not supported.", locate([]), "Use `git:` with a token from env_var().");
      } else {
        problems.error("A package needs one of the keys package, git, local or tarball.", locate([]));
      }
      return [];
    }
    const rendered = renderYaml({ value: written, locate }, { ...scope, allowSecrets: true }, problems);
    const spec = rendered && checkShape<PackageSpec>(SHAPES[kind], rendered, { problems, unknownKeys: "warning" });
    return spec === undefined ? [] : [{ spec, written, location: locate([]), from }];
  });
}
