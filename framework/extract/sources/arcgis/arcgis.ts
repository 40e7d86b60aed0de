import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { SourceChangedError } from "../../http/http.ts";
import type { Batch, Description, ReadRequest, Source, SourceContext, SourceType, Version } from "../../source.ts";
import { attributeColumns } from "./fields.ts";
import { canPageInOrder, fetchLayer, objectIdFieldOf, versionOf, type Layer } from "./layer.ts";
import { createPageFetcher } from "./page.ts";
import { readInOrder, readRanges, type Paging } from "./paging.ts";
import { fetchCount, fetchObjectIds, type Selection } from "./query.ts";
import { createService, type Service } from "./service.ts";
import { fetchSrid, shapeColumn } from "./shape.ts";
import { readWithoutIds } from "./without-ids.ts";

/** What servers that name no limit have had since version 10. */
const ASSUMED_PAGE_SIZE = 1000;
/** Larger pages gain little, and several are in memory at once. */
const LARGEST_PAGE_SIZE = 2000;

const settingsSchema = z.strictObject({
  url: z.url({ protocol: /^https?$/ }),
  token: z.string().optional(),
  where: z.string().min(1).optional(),
  srid: z.number().int().positive().optional(),
  page_size: z.number().int().min(1).max(50_000).optional(),
  concurrency: z.number().int().min(1).max(16).default(4),
});

type Settings = z.infer<typeof settingsSchema>;

export const arcgis: SourceType<Settings> = {
  settings: settingsSchema,
  open: (settings, context) => new ArcgisSource(settings, context),
};

class ArcgisSource implements Source {
  readonly #settings: Settings;
  readonly #context: SourceContext;
  readonly #service: Service;
  #layer: Layer | undefined;
  #srid: number | undefined;
  #count: Promise<number | undefined> | undefined;

  constructor(settings: Settings, context: SourceContext) {
    this.#settings = settings;
    this.#context = context;
    // A URL copied from a browser may end in a query of its own.
    const url = new URL(settings.url);
    const token = settings.token || (url.searchParams.get("token") ?? undefined);
    context.secrets.add(token ?? "");
    if (url.searchParams.has("where") && url.searchParams.get("where") !== "1=1") {
      throw new TsdbtError("project", "The URL of an ArcGIS layer takes no filter.", {
        location: context.locate("url"),
        hint: "End the URL with the layer's number, and give the filter as `where:`.",
      });
    }
    url.pathname = url.pathname.replace(/(\/query)?\/*$/, "");
    url.search = "";
    this.#service = createService(context.http, url.href, token, context.hasExclusions);
  }

  async version(): Promise<Version | undefined> {
    this.#layer = await fetchLayer(this.#service);
    this.#count = undefined;
    return versionOf(this.#layer);
  }

  async describe(): Promise<Description> {
    const selection = await this.#selection();
    const { layer } = selection;
    const columns = attributeColumns(layer);
    if (layer.geometryType) {
      this.#srid = await fetchSrid(selection);
      columns.push(shapeColumn(selection, { published: this.#srid, given: this.#settings.srid }, this.#context));
    }
    const idField = objectIdFieldOf(layer);
    return {
      columns,
      title: layer.name ?? undefined,
      description: layer.description || undefined,
      publisherKey: idField ? [idField] : undefined,
    };
  }

  async count(): Promise<number | undefined> {
    const selection = await this.#selection();
    return (this.#count ??= fetchCount(selection, objectIdFieldOf(selection.layer)));
  }

  async *read(request: ReadRequest): AsyncIterable<Batch> {
    const selection = await this.#selection();
    const { layer, service } = selection;
    const count = await this.count();
    const fetchPage = createPageFetcher(selection, request.columns, this.#srid);
    const idField = objectIdFieldOf(layer);
    const advertised = Math.max(0, layer.maxRecordCount ?? 0) || ASSUMED_PAGE_SIZE;
    const place = {
      fetchPage,
      address: service.address,
      pageSize: Math.min(this.#settings.page_size ?? LARGEST_PAGE_SIZE, advertised, request.limit || Infinity),
      after: request.cursor === undefined ? undefined : Number(request.cursor),
    };
    if (!idField)
      return yield* readWithoutIds({ ...place, columns: request.columns, canPage: canPageInOrder(layer) }, count);
    const paging: Paging = { ...place, idField };
    // A sample is not worth a list of millions of ids.
    if (request.limit !== undefined && canPageInOrder(layer)) return yield* readInOrder(paging, count);
    const ids = await fetchObjectIds(selection, idField, count).catch((error: unknown) => {
      const isFailure = error instanceof TsdbtError && !(error instanceof SourceChangedError);
      if (!isFailure || !canPageInOrder(layer)) throw error;
      this.#context.warn(`${error.message}. Without a list of object ids, pages are read one at a time.`);
    });
    yield* ids ? readRanges(paging, ids, this.#settings.concurrency) : readInOrder(paging, count);
  }

  async #selection(): Promise<Selection> {
    this.#layer ??= await fetchLayer(this.#service);
    return { service: this.#service, layer: this.#layer, where: this.#settings.where };
  }
}
