import { open } from "node:fs/promises";
import { join } from "node:path";
import prerelease from "semver/functions/prerelease.js";
import rcompare from "semver/functions/rcompare.js";
import valid from "semver/functions/valid.js";
import { extract } from "tar";
import * as z from "zod";
import { TsdbtError, type SourceLocation } from "../../errors/error.ts";
import { textsShape } from "../check-shape.ts";
import { DBT_VERSION, meetsVersions } from "../dbt-version.ts";
import { listOf } from "../plain-data.ts";
import { projectError } from "../problems.ts";
import { newFolder, type Fetched, type Fetching } from "./fetching.ts";
import type { PackageSpec, Requirement } from "./requirement.ts";

type HubRequirement = Requirement<Extract<PackageSpec, { package: string }>>;

const DEFAULT_HUB_URL = "https://hub.getdbt.com/";

const listingShape = z.object({
  versions: z.record(
    z.string(),
    z.object({ downloads: z.object({ tarball: z.string() }), require_dbt_version: textsShape.nullish() }),
  ),
});

/** Downloads the newest version that meets all of `requirements`, which are for the same package. */
export async function fetchFromHub(
  fetching: Fetching,
  requirements: readonly [HubRequirement, ...HubRequirement[]],
): Promise<Fetched> {
  const [{ spec, location }] = requirements;
  const hubUrl = (fetching.invocation.env.DBT_PACKAGE_HUB_URL || DEFAULT_HUB_URL).replace(/\/*$/, "/");
  const request = { url: `${hubUrl}api/v1/${spec.package}.json`, acceptStatuses: [404] };
  const listing = await fetching.http.text(request, (body, { status }) =>
    status === 404 ? undefined : readListing(body, hubUrl),
  );
  if (listing === undefined)
    throw projectError(`The hub has no package '${spec.package}'.`, location, "Check its spelling on the hub.");

  const wanted = requirements.flatMap((each) => listOf(each.spec.version));
  const takesPrereleases =
    wanted.some((each) => /\d-/.test(each)) || requirements.some((each) => each.spec.install_prerelease);
  const releases = Object.entries(listing.versions)
    .filter(([version]) => valid(version, true) !== null && (takesPrereleases || prerelease(version, true) === null))
    .sort(([a], [b]) => rcompare(a, b, true));
  const fitting = releases.filter(([version]) => meetsVersions(version, wanted));
  const chosen = fitting.find(([, release]) => meetsVersions(DBT_VERSION, release.require_dbt_version)) ?? fitting[0];
  if (chosen === undefined) {
    throw new TsdbtError("project", `No version of ${spec.package} meets all that is asked of it.`, {
      location,
      details: requirements.map((each) => `${each.location.file} asks for ${listOf(each.spec.version).join(", ")}`),
      hint: `The newest versions are ${releases
        .slice(0, 8)
        .map(([version]) => version)
        .join(", ")}.`,
    });
  }
  const [version, { downloads }] = chosen;
  const dir = await fetchTarball(fetching, downloads.tarball, location);
  return { dir, pin: { package: spec.package, version }, description: `${spec.package} ${version}` };
}

function readListing(body: string, hubUrl: string): z.infer<typeof listingShape> {
  try {
    return listingShape.parse(JSON.parse(body));
  } catch (error) {
    throw new TsdbtError("publisher", `${hubUrl} did not answer with a package's versions.`, {
      hint: "Check DBT_PACKAGE_HUB_URL.",
      cause: error,
    });
  }
}

/** Unpacks an archive that holds one top folder, and returns that folder. */
export async function fetchTarball(fetching: Fetching, url: string, location: SourceLocation): Promise<string> {
  const [file, dir] = [join(newFolder(fetching), "package.tar"), newFolder(fetching)];
  const to = await open(file, "a+");
  await fetching.http.download({ url, to }).finally(() => to.close());
  try {
    // Links could lead out of the package.
    const filter = (_: string, entry: object): boolean =>
      "type" in entry && ["File", "Directory"].includes(String(entry.type));
    await extract({ file, cwd: dir, strip: 1, strict: true, preserveOwner: false, filter });
  } catch (error) {
    throw new TsdbtError("publisher", `This package's archive cannot be unpacked: ${(error as Error).message}.`, {
      location,
      cause: error,
    });
  }
  return dir;
}
