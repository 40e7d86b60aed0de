import { basename } from "node:path/posix";
import * as z from "zod";
import { TsdbtError } from "../errors/error.ts";
import { formatOf } from "../extract/formats/open-table.ts";
import type { Http } from "../extract/http/http.ts";
import { createService } from "../extract/sources/arcgis/service.ts";
import { asTemplateText } from "./quote.ts";

/** The `extract:` block that an address stands for, and a name for it if its publisher gives no title. */
export interface Dataset {
  readonly extract: { readonly type: string } & Readonly<Record<string, string>>;
  readonly stem: string;
}

const SOCRATA_ID = "[a-z0-9]{4}-[a-z0-9]{4}";
const SOCRATA_API = new RegExp(String.raw`/(?:resource|api/(?:v3/)?views|d)/(${SOCRATA_ID})(?:\.\w+|/.*)?$`);
const SOCRATA_PAGE = new RegExp(`/(${SOCRATA_ID})(?:/(?:about|about_data|data|data_preview|explore.*))?/?$`);
const SOCRATA_DOCS = new RegExp(`^/foundry/([^/]+)/(${SOCRATA_ID})`);
const ARCGIS_SERVICE = /^(.*\/(?:Feature|Map)Server)(?:\/(\d+))?(?:\/query)?\/?$/i;
const ARCGIS_HUB_PAGE =
  /^\/(?:datasets|maps)\/(?:([0-9a-f]{32}(?:_\d+)?)|([^/]+::[^/]+))(?:\/(?:about|explore|api))?\/?$/;
const SECRET_PARAMETER = /token|key|secret|password|signature|^sig$/i;

/** Recognizes a dataset's page or API URL at Socrata or ArcGIS, or a file's URL or path. */
export async function datasetAt(address: string, http: Http): Promise<Dataset> {
  if (!/^https?:\/\//i.test(address)) {
    if (isFileName(address) && !/:\/\/|\{/.test(address)) return fileAt("path", address, address);
    throw unrecognized();
  }
  if (!URL.canParse(address)) throw unrecognized();
  const url = new URL(address);
  if (url.username !== "" || url.password !== "") throw holdsSecret("a password");

  const [, domain, documented] = SOCRATA_DOCS.exec(url.pathname) ?? [];
  const dataset = documented ?? (SOCRATA_API.exec(url.pathname) ?? SOCRATA_PAGE.exec(url.pathname))?.[1];
  const secret = [...url.searchParams.keys()].find((name) => SECRET_PARAMETER.test(name));
  if (secret !== undefined) throw holdsSecret(`a secret (${secret})`);
  if (dataset && !ARCGIS_HUB_PAGE.test(url.pathname)) {
    return { extract: { type: "socrata", url: domain ? `https://${domain}` : url.origin, dataset }, stem: dataset };
  }

  const service = ARCGIS_SERVICE.test(url.pathname) ? url : await serviceOfPage(url, http);
  if (service) return layerAt(service, url.searchParams.get("layer") ?? url.searchParams.get("sublayer"), http);

  // The manifest is a template, where a brace could open a Jinja tag.
  const href = (url.origin + url.pathname + url.search).replaceAll("{", "%7B");
  if (isFileName(url.pathname)) return fileAt("url", href, url.pathname);
  const format = url.searchParams.get("format")?.toLowerCase();
  if (format !== "csv" && format !== "geojson") throw unrecognized();
  return { extract: { type: "file", url: href, format }, stem: basename(url.pathname) };
}

function isFileName(path: string): boolean {
  return formatOf(path) !== undefined || /\.zip$/i.test(path);
}

function fileAt(key: "path" | "url", address: string, path: string): Dataset {
  const stem = basename(path.replaceAll("%20", " ")).replace(/(\.[a-z]\w*)+$/i, "");
  return { extract: { type: "file", [key]: address }, stem };
}

const linked = z.object({ url: z.url().nullish() });
const hubRecord = z.object({ attributes: linked });

/** The service behind an item's page on ArcGIS Online, a portal or a Hub site, as that same site tells it. */
async function serviceOfPage(url: URL, http: Http): Promise<URL | undefined> {
  const [, portal] = /^(.*)\/home\/item\.html$/.exec(url.pathname) ?? [];
  const [, id, slug] = ARCGIS_HUB_PAGE.exec(url.pathname) ?? [];
  let found: string | null | undefined;
  if (portal !== undefined) {
    const item = `${url.origin}${portal}/sharing/rest/content/items/${encodeURIComponent(url.searchParams.get("id") ?? "")}`;
    found = await createService(http, item, undefined).ask("", {}, (body) => linked.parse(body).url);
  } else if (id ?? slug) {
    const query = slug === undefined ? {} : { "filter[slug]": slug };
    found = await http.json({ url: `${url.origin}/api/v3/datasets${id ? `/${id}` : ""}`, query }, (body) => {
      const { data } = z.object({ data: z.array(hubRecord).or(hubRecord) }).parse(body);
      return [data].flat()[0]?.attributes.url;
    });
  } else return undefined;
  if (found && ARCGIS_SERVICE.test(new URL(found).pathname)) return new URL(found);
  throw new TsdbtError("usage", "That ArcGIS page is not one of a feature layer.", {
    hint: "Give the layer's own URL, which ends like .../FeatureServer/0.",
  });
}

const members = z.array(z.object({ id: z.number(), name: z.string() })).nullish();

async function layerAt(url: URL, chosen: string | null, http: Http): Promise<Dataset> {
  const [, path = "", number] = ARCGIS_SERVICE.exec(url.pathname) ?? [];
  const root = url.origin + path;
  const id = number ?? /^\d+$/.exec(chosen ?? "")?.[0] ?? (await onlyLayerOf(root, http));
  const where = url.searchParams.get("where") ?? "1=1";
  const filter = where !== "1=1" && where !== "" && { where: asTemplateText(where) };
  return { extract: { type: "arcgis", url: `${root}/${id}`, ...filter }, stem: path.split("/").at(-2) ?? "" };
}

async function onlyLayerOf(root: string, http: Http): Promise<number> {
  const { layers, tables } = await createService(http, root, undefined).ask("", {}, (body) =>
    z.object({ layers: members, tables: members }).parse(body),
  );
  const all = [...(layers ?? []), ...(tables ?? [])];
  if (all[0] && all.length === 1) return all[0].id;
  throw new TsdbtError("usage", `${root} has ${all.length} layers.`, {
    details: all.map((layer) => `${root}/${layer.id}  ${layer.name}`),
    hint: "Give the URL of one.",
  });
}

function holdsSecret(what: string): TsdbtError {
  return new TsdbtError("usage", `The URL seems to hold ${what}, which must not be written to the manifest.`, {
    hint: "Leave it out. If the dataset needs it, declare the table by hand and read the secret with env_var().",
  });
}

function unrecognized(): TsdbtError {
  return new TsdbtError("usage", "--url is not the address of a Socrata dataset, an ArcGIS layer or a file.", {
    details: [
      "Socrata: https://data.cityofchicago.org/Transportation/Bike-Racks/hgdw-64h3",
      "ArcGIS:  https://example.org/arcgis/rest/services/Parcels/FeatureServer/0",
      "File:    https://example.org/parcels.csv",
    ],
    hint: "For any other source, declare the table in the manifest and run the command without --url.",
  });
}
