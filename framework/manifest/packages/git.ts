import { execFile } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { TsdbtError } from "../../errors/error.ts";
import { isInside } from "../files.ts";
import { distinct } from "../plain-data.ts";
import { projectError } from "../problems.ts";
import { newFolder, type Fetched, type Fetching } from "./fetching.ts";
import type { PackageSpec, Requirement } from "./requirement.ts";

type GitRequirement = Requirement<Extract<PackageSpec, { git: string }>>;

/** Checks out the one revision that `requirements`, all for the same repository, ask for. */
export async function fetchFromGit(
  fetching: Fetching,
  requirements: readonly [GitRequirement, ...GitRequirement[]],
): Promise<Fetched> {
  const { invocation, problems } = fetching;
  const [{ spec, written, location }] = requirements;
  const shownUrl = String(written.git);
  const [revision = "HEAD", other] = distinct(requirements.flatMap((each) => each.spec.revision ?? []));
  if (other !== undefined) {
    throw projectError(
      `${shownUrl} is asked for at both ${revision} and ${other}.`,
      location,
      "Make the revisions agree.",
    );
  }
  if (revision.startsWith("-")) throw projectError(`'${revision}' is not a revision.`, location);
  if (["HEAD", "main", "master"].includes(revision) && spec["warn-unpinned"] !== false) {
    problems.warn(`${shownUrl} is not pinned to a release.`, location, "Set 'revision' to a tag or a commit.");
  }
  invocation.secrets.add(/^https?:\/\/(?:[^/:@]*:)?([^/@]+)@/.exec(spec.git)?.[1] ?? "");

  const clone = newFolder(fetching);
  const git = async (failure: string, ...args: string[]): Promise<string> => {
    const env = { ...invocation.env, GIT_TERMINAL_PROMPT: "0" };
    try {
      const { stdout } = await promisify(execFile)("git", args, {
        cwd: invocation.projectDir,
        env,
        signal: invocation.signal,
      });
      return stdout.trim();
    } catch (error) {
      invocation.signal.throwIfAborted();
      const { code, stderr = "" } = error as { code?: unknown; stderr?: string };
      if (code === "ENOENT") throw projectError("This package needs git, which is not installed.", location);
      throw new TsdbtError("publisher", failure, { location, details: stderr.trim().split("\n") });
    }
  };
  await git(`Cannot clone ${shownUrl}.`, "clone", "--quiet", "--no-checkout", "--", spec.git, clone);
  await git(
    `${shownUrl} has no revision '${revision}'.`,
    "-C",
    clone,
    "checkout",
    "--quiet",
    "--force",
    revision,
    "--",
  );
  const commit = await git(`Cannot read the commit of ${shownUrl}.`, "-C", clone, "rev-parse", "HEAD");
  // Its config holds the URL, and so any token.
  rmSync(join(clone, ".git"), { recursive: true });

  const dir = resolve(clone, spec.subdirectory ?? ".");
  if (!isInside(clone, dir) || !existsSync(dir))
    throw projectError(`${shownUrl} has no folder '${spec.subdirectory}'.`, location);
  const pin = { git: shownUrl, revision: commit, ...(spec.subdirectory ? { subdirectory: spec.subdirectory } : {}) };
  return { dir, pin, description: `${shownUrl} at ${commit.slice(0, 10)}` };
}
