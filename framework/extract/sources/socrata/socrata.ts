import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { GeometryError } from "../../geometry/wkb-writer.ts";
import { hashOf } from "../../hash.ts";
import type { Batch, Description, ReadRequest, Row, Source, SourceContext, SourceType, Version } from "../../source.ts";
import { SocrataApi, type SocrataRecord, type View } from "./api.ts";
import { fieldsOf, instantOf, type Field } from "./columns.ts";
import { pagesOf, soqlText } from "./pages.ts";
import { socrataSettings, type SocrataSettings } from "./settings.ts";

const countShape = z.tuple([
  z
    .record(z.string(), z.unknown())
    .transform((row) => Number(Object.values(row)[0]))
    .pipe(z.int()),
]);

class SocrataSource implements Source {
  readonly incremental: boolean;
  readonly #settings: SocrataSettings;
  readonly #context: SourceContext;
  readonly #api: SocrataApi;
  #view: View | undefined;
  #fields: readonly Field[] = [];

  constructor(settings: SocrataSettings, context: SourceContext) {
    this.incremental = settings.incremental;
    this.#settings = settings;
    this.#context = context;
    this.#api = new SocrataApi(settings, context);
  }

  async version(): Promise<Version | undefined> {
    const { rowsUpdatedAt, columns } = (this.#view = await this.#api.view());
    if (this.#api.hasSeenStaleData) {
      this.#context.warn("Socrata says that these rows lag behind the dataset, so the next extract reads them again.");
      return undefined;
    }
    if (!rowsUpdatedAt) return undefined;
    // A change of columns need not move the date of the rows.
    const tag = hashOf(columns.map(({ fieldName, dataTypeName }) => [fieldName, dataTypeName]));
    return { editedAt: new Date(rowsUpdatedAt * 1000), tag };
  }

  async describe(): Promise<Description> {
    const view = (this.#view ??= await this.#api.view());
    if (view.columns.length === 0) {
      throw new TsdbtError("publisher", `${this.#settings.dataset} has no columns: it is a map, a chart or a file.`, {
        location: this.#context.locate("dataset"),
        hint: "Use the id of the dataset that it is based on, which its page links to.",
      });
    }
    this.#fields = fieldsOf(view.columns, this.#settings.srid);
    const identifier = view.columns.find(({ id }) => typeof id === "number" && id === view.rowIdentifierColumnId);
    return {
      columns: this.#fields.map(({ column }) => column),
      title: view.name ?? undefined,
      description: view.description ?? undefined,
      publisherKey: identifier && [identifier.fieldName],
    };
  }

  count(request: ReadRequest): Promise<number> {
    const query = { select: "count(*)", conditions: this.#conditions(request), limit: 1 };
    return this.#api.query(query, (records) => countShape.parse(records)[0]);
  }

  async *read(request: ReadRequest): AsyncIterable<Batch> {
    const fields = this.#fields.filter(({ column }) => request.columns.includes(column));
    const shapes = fields.filter(({ column }) => column.type === "geometry");
    const names = new Set([":id", ":updated_at", ...fields.map(({ fieldName }) => fieldName)]);
    // With exclusions, a wildcard could fetch a column that was added a moment ago.
    const select = this.#context.hasExclusions
      ? [...names].map((name) => (name.startsWith(":") ? name : `\`${name}\``)).join(", ")
      : ":*, *";
    const limit = Math.min(this.#settings.page_size, request.limit ?? Infinity);
    // The cursor carries the newest update so far, which the pages after a resume may not reach.
    let { id, newest } = JSON.parse(request.cursor ?? "{}") as { id?: string; newest?: string };
    for await (const page of pagesOf(this.#api, { select, conditions: this.#conditions(request), limit }, id)) {
      for (const { ":updated_at": updatedAt } of page.records) {
        const instant = updatedAt === undefined ? "" : instantOf(updatedAt);
        if (instant > (newest ?? "")) newest = instant;
      }
      if (this.#settings.srid === 4326 && page.records.some((record) => isOffTheGlobe(record, shapes))) {
        this.#context.warn("Some coordinates are not degrees. If the dataset is in another CRS, name it with `srid`.");
      }
      id = page.lastId;
      const rows = page.records.map((record) => rowOf(record, fields));
      yield { rows, cursor: JSON.stringify({ id, newest }), watermark: newest };
    }
  }

  /** `>=`, because a row written later can tie with the watermark. */
  #conditions({ since }: ReadRequest): string[] {
    const { where } = this.#settings;
    return [...(where ? [`(${where})`] : []), ...(since ? [`:updated_at >= ${soqlText(since)}`] : [])];
  }
}

/** Goes by each shape's first number, which is enough to tell feet or metres from degrees. */
function isOffTheGlobe(record: SocrataRecord, shapes: readonly Field[]): boolean {
  return shapes.some(({ fieldName }) => {
    const shape = record[fieldName] as { coordinates?: unknown; longitude?: string } | null | undefined;
    let first = shape?.coordinates ?? shape?.longitude;
    while (Array.isArray(first)) first = first[0];
    return Math.abs(Number(first)) > 360;
  });
}

function rowOf(record: SocrataRecord, fields: readonly Field[]): Row {
  return fields.map(({ fieldName, convert }) => {
    const value = Object.hasOwn(record, fieldName) ? record[fieldName] : null;
    try {
      return value === null ? null : convert(value);
    } catch (error) {
      if (!(error instanceof GeometryError)) throw error;
      throw new TsdbtError("data", `Row ${String(record[":id"])} has a bad shape in ${fieldName}: ${error.message}.`);
    }
  });
}

export const socrata: SourceType<SocrataSettings> = {
  settings: socrataSettings,
  open(settings, context) {
    context.secrets.add(settings.app_token ?? "");
    return new SocrataSource(settings, context);
  },
};
