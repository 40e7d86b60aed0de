import { jsonReply, type LoopbackRequest, type Publisher, type Reply } from "./loopback.ts";
import { runSoql, SoqlError, type SocrataRow, type Soql } from "./soql.ts";

export interface ServedSocrataColumn {
  readonly fieldName: string;
  /** Such as `text`, `number`, `calendar_date`, `checkbox` or `point`. */
  readonly dataTypeName: string;
  readonly id?: number;
  readonly name?: string;
  readonly description?: string;
}

/** Shaped like `/api/views/{id}.json`, plus rows. Assign to its fields to publish a change. */
export interface ServedSocrataDataset {
  readonly id: string;
  readonly name?: string;
  readonly description?: string;
  columns: readonly ServedSocrataColumn[];
  /** The `id` of the column that identifies a row. */
  rowIdentifierColumnId?: number;
  /** Epoch seconds. */
  rowsUpdatedAt?: number;
  /** As the API sends them. Rows without system fields get new ones at each `rowsUpdatedAt`, as after a full replace. */
  rows: readonly SocrataRow[];
}

export interface SocrataOptions {
  /** The one valid app token. Without it, any is taken. */
  readonly appToken?: string;
  /** Cuts pages short, whatever was asked for. */
  readonly maxPageSize?: number;
}

const SYSTEM_FIELDS = [":id", ":version", ":created_at", ":updated_at"];
const ROUTE = /^\/(?<api>api\/views|resource|api\/v3\/views)\/(?<id>[\w-]+)(?:\/query)?\.json$/;

/** Speaks the metadata API and versions 2.1 and 3.0 of the query API. */
export function socrataPublisher(datasets: readonly ServedSocrataDataset[], options: SocrataOptions = {}): Publisher {
  return (request) => {
    const { api, id } = ROUTE.exec(request.path)?.groups ?? {};
    if (api === undefined) return undefined;
    const token = request.headers["x-app-token"];
    if (token !== undefined && token !== (options.appToken ?? token)) {
      return socrataError(403, "permission_denied", "Invalid app_token specified");
    }
    const dataset = datasets.find((candidate) => candidate.id === id);
    if (!dataset) return socrataError(404, "not_found", `Cannot find view with id ${id}`);
    if (api === "api/views") return jsonReply({ ...dataset, rows: undefined });
    if (api !== "resource" && token === undefined) {
      return socrataError(403, "authentication_required", "This request must be authenticated or have an app token");
    }
    try {
      const query = api === "resource" ? queryInParameters(request) : queryInBody(request);
      const fields = [...SYSTEM_FIELDS, ...dataset.columns.map((column) => column.fieldName)];
      const limit = Math.min(query.limit, options.maxPageSize ?? Infinity);
      return jsonReply(runSoql({ ...query, limit }, fields, withSystemFields(dataset)));
    } catch (error) {
      if (error instanceof SoqlError) return socrataError(400, "query.compiler.malformed", error.message);
      throw error;
    }
  };
}

export function socrataError(status: number, code: string, message: string): Reply {
  return jsonReply({ code, error: true, message }, { status });
}

function withSystemFields(dataset: ServedSocrataDataset): SocrataRow[] {
  const seconds = dataset.rowsUpdatedAt ?? 0;
  const time = new Date(seconds * 1000).toISOString();
  return dataset.rows.map((row, position) => {
    // An odd multiplier permutes 32-bit numbers, so ids are distinct and look unordered.
    const scrambled = (Math.imul(position + 1, 0x9e3779b1) >>> 0).toString(36);
    const id = `${scrambled}.${seconds.toString(36)}`;
    return { ":id": `row-${id}`, ":version": `rv-${id}`, ":created_at": time, ":updated_at": time, ...row };
  });
}

function queryInParameters({ parameters }: LoopbackRequest): Soql {
  return {
    select: parameters.get("$select") ?? "*",
    where: parameters.get("$where") ?? undefined,
    order: parameters.get("$order") ?? undefined,
    offset: Number(parameters.get("$offset") ?? 0),
    limit: Number(parameters.get("$limit") ?? 1000),
  };
}

function queryInBody(request: LoopbackRequest): Soql {
  const { query, page = { pageNumber: 1, pageSize: Number.MAX_SAFE_INTEGER } } = JSON.parse(request.body) as {
    query: string;
    page?: { pageNumber: number; pageSize: number };
  };
  const [, select, where, order] = /^select (.+?)(?: where (.+?))?(?: order by (.+))?$/is.exec(query) ?? [];
  if (select === undefined) throw new SoqlError(`Could not parse SoQL query: ${query}`);
  return { select, where, order, offset: (page.pageNumber - 1) * page.pageSize, limit: page.pageSize };
}
