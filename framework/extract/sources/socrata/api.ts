import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { HttpStatusError, TransientError, type HttpRequest, type HttpResponse } from "../../http/http.ts";
import type { SourceContext } from "../../source.ts";
import type { SocrataSettings } from "./settings.ts";

export type SocrataRecord = Readonly<Record<string, unknown>>;

export interface Query {
  readonly select: string;
  readonly conditions: readonly string[];
  readonly order?: string;
  readonly limit: number;
}

const viewShape = z.object({
  name: z.string().nullish(),
  description: z.string().nullish(),
  rowsUpdatedAt: z.number().nullish(),
  rowIdentifierColumnId: z.number().nullish(),
  columns: z.array(
    z.object({
      id: z.number().nullish(),
      fieldName: z.string(),
      dataTypeName: z.string(),
      name: z.string().nullish(),
      description: z.string().nullish(),
      flags: z.array(z.string()).nullish(),
    }),
  ),
});

export type View = z.infer<typeof viewShape>;

const errorShape = z.object({ error: z.literal(true), message: z.string() });

/** One dataset, through version 2.1 or 3.0 of the API. */
export class SocrataApi {
  /** A replica said that it lags behind the dataset's date. */
  hasSeenStaleData = false;
  readonly #settings: SocrataSettings;
  readonly #context: SourceContext;

  constructor(settings: SocrataSettings, context: SourceContext) {
    this.#settings = settings;
    this.#context = context;
  }

  /** Without the columns that Socrata makes or hides. */
  async view(): Promise<View> {
    const view = await this.#ask(`/api/views/${this.#settings.dataset}.json`, {}, (body) => viewShape.parse(body));
    const columns = view.columns.filter(
      ({ fieldName, flags }) => !fieldName.startsWith(":") && !flags?.includes("hidden"),
    );
    return { ...view, columns };
  }

  /** `read` may throw `TransientError` to have the query asked again. */
  query<T>({ select, conditions, order, limit }: Query, read: (records: SocrataRecord[]) => T): Promise<T> {
    const { api, dataset } = this.#settings;
    const where = conditions.join(" AND ") || undefined;
    const readRecords = (body: unknown, { headers }: HttpResponse): T => {
      if (!Array.isArray(body)) throw new TransientError(`Socrata sent no list of rows for ${dataset}`);
      this.hasSeenStaleData ||= headers["x-soda2-data-out-of-date"] === "true";
      return read(body as SocrataRecord[]);
    };
    if (api === "2.1") {
      const query = { $select: select, $where: where, $order: order, $limit: limit };
      return this.#ask(`/resource/${dataset}.json`, { query }, readRecords);
    }
    const query = [`SELECT ${select}`, where && `WHERE ${where}`, order && `ORDER BY ${order}`]
      .filter(Boolean)
      .join(" ");
    const json = { query, page: { pageNumber: 1, pageSize: limit }, includeSynthetic: false };
    return this.#ask(`/api/v3/views/${dataset}/query.json`, { json }, readRecords);
  }

  async #ask<T>(
    path: string,
    request: Partial<HttpRequest>,
    read: (body: unknown, response: HttpResponse) => T,
  ): Promise<T> {
    const { url, app_token: token } = this.#settings;
    const { http, hasExclusions } = this.#context;
    const full = { ...request, url: url.replace(/\/+$/, "") + path, secretHeaders: { "x-app-token": token } };
    try {
      return await http.json(full, (body, response) => {
        const failure = Array.isArray(body) ? undefined : errorShape.safeParse(body).data;
        if (failure)
          throw new TransientError(`Socrata reported an error${hasExclusions ? "" : `: ${failure.message}`}`);
        return read(body, response);
      });
    } catch (error) {
      throw error instanceof HttpStatusError ? this.#explain(error) : error;
    }
  }

  #explain({ status, message }: HttpStatusError): TsdbtError {
    const explained = (key: string, hint: string): TsdbtError =>
      new TsdbtError("publisher", message, { hint, location: this.#context.locate(key) });
    if (status === 404) return explained("dataset", "Check `dataset`, and that `url` is the portal's address alone.");
    if (status === 401 || status === 403) {
      return explained("app_token", "Check `app_token`, which API 3.0 requires, and that the dataset is public.");
    }
    return this.#settings.where === undefined
      ? explained("dataset", "Check that it is a table, not a map or a file.")
      : explained("where", "Check `where`, which is SoQL.");
  }
}
