import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createJiti, type Jiti } from "jiti";
import { TsdbtError } from "../errors/error.ts";
import * as userApi from "./user-api.ts";

/** A user's TypeScript file, loaded. */
export interface UserModule {
  readonly defaultExport: unknown;
  /** Its text, that of the project's files that it imports, and the project's lock file. */
  readonly code: string;
  /** Points an error that the user's code threw at its line. */
  readonly blame: (error: unknown) => TsdbtError;
}

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"']+)["']/g;

function readImported(jiti: Jiti, path: string): Map<string, string> {
  const texts = new Map([[path, readFileSync(path, "utf8")]]);
  for (const [file, text] of texts) {
    for (const [, specifier = ""] of text.matchAll(RELATIVE_IMPORT)) {
      const url = jiti.esmResolve(specifier, { parentURL: pathToFileURL(file), try: true });
      const found = url === undefined ? undefined : fileURLToPath(url);
      if (found !== undefined && !texts.has(found) && existsSync(found)) texts.set(found, readFileSync(found, "utf8"));
    }
  }
  return texts;
}

/** `role` names the code in errors: `extractor` or `model`. */
export async function loadUserModule(projectDir: string, path: string, role: string): Promise<UserModule> {
  // The user's code gets our own copy of the library, so that its errors are the classes that we look for.
  const jiti = createJiti(path, { moduleCache: false, virtualModules: { tsdbt: userApi } });
  const texts = readImported(jiti, path);

  function blame(error: unknown): TsdbtError {
    if (error instanceof TsdbtError) return error;
    const { message, stack = "" } = error instanceof Error ? error : new Error(String(error));
    const [culprit = path] = [...texts.keys()]
      .filter((file) => stack.includes(`${file}:`))
      .sort((a, b) => stack.indexOf(a) - stack.indexOf(b));
    const line = /^\d+/.exec(stack.split(`${culprit}:`)[1] ?? "")?.[0];
    const file = relative(projectDir, culprit);
    return new TsdbtError("data", `The ${role} failed: ${message.split("\n", 1)[0]?.trim()}`, {
      location: line === undefined ? { file } : { file, line: Number(line) },
      cause: error,
    });
  }

  const defaultExport = await jiti.import(path, { default: true }).catch((error: unknown) => {
    const { message, location } = blame(error);
    throw new TsdbtError("project", message, { location, cause: error });
  });
  const lockFile = join(projectDir, "package-lock.json");
  const code = [...texts.values(), existsSync(lockFile) ? readFileSync(lockFile, "utf8") : ""].join("\0");
  return { defaultExport, code, blame };
}
