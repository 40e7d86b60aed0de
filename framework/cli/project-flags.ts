import * as z from "zod";
import { TsdbtError } from "../errors/error.ts";
import type { Flags } from "../invocation.ts";
import { readText } from "../manifest/files.ts";
import { listOf, valueAt } from "../manifest/plain-data.ts";
import { parseYaml } from "../manifest/yaml.ts";

type Settled = Pick<Flags, "failFast" | "warnError" | "warnErrorOptions">;

const names = z.union([z.string(), z.array(z.string())]).nullish();
const OPTIONS = z.strictObject({ error: names, include: names, warn: names, exclude: names, silence: names });

function readOptions(written: unknown, where: string): Flags["warnErrorOptions"] {
  if (written === undefined || written === null) return undefined;
  const { data } = OPTIONS.safeParse(written);
  if (data === undefined) {
    throw new TsdbtError("usage", `${where} must be a mapping of error, warn and silence to names of warnings.`, {
      hint: "For example: {error: all, warn: [NoNodesForSelectionCriteria]}",
    });
  }
  const { error = data.include, warn = data.exclude, silence } = data;
  return { error: listOf(error), warn: listOf(warn), silence: listOf(silence) };
}

/** The flags that the project file may set too, where the command line and the environment leave them open. */
export function settleFlags(
  projectDir: string,
  file: string | undefined,
  given: Omit<Settled, "warnErrorOptions"> & { readonly warnErrorOptions?: string },
): Settled {
  const project = file && parseYaml(readText(projectDir, file), file, { onDuplicateKey: () => {} }).value;
  const inProject = (key: string): unknown => valueAt(project, ["flags", key]);
  const flag = "--warn-error-options";
  return {
    failFast: given.failFast ?? (inProject("fail_fast") === true || undefined),
    warnError: given.warnError ?? (inProject("warn_error") === true || undefined),
    warnErrorOptions:
      given.warnErrorOptions === undefined
        ? readOptions(inProject("warn_error_options"), `flags.warn_error_options in ${file}`)
        : readOptions(parseYaml(given.warnErrorOptions, flag).value, flag),
  };
}
