import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { sridFromEsri } from "../../geometry/crs.ts";
import { wkbFromEsri } from "../../geometry/from-esri.ts";
import { dimensionsOf, GeometryError } from "../../geometry/wkb-writer.ts";
import { SourceChangedError, TransientError } from "../../http/http.ts";
import type { Cell, Column, Row } from "../../source.ts";
import { attributeColumns, converterFor, hasBigIntegers, mayBeWithheld } from "./fields.ts";
import { objectIdFieldOf, spatialReferenceSchema } from "./layer.ts";
import { filterOf, type Selection } from "./query.ts";
import type { Parameters } from "./service.ts";

/** Rows in order of object id, with their ids. */
export interface Page {
  readonly ids: readonly number[];
  readonly rows: readonly Row[];
  /** The server says that it left features out. */
  readonly exceeded: boolean;
}

export interface PageOptions {
  readonly parameters?: Parameters;
  readonly signal?: AbortSignal;
  /** Throws `TransientError` to have the page asked for again. */
  readonly check?: (page: Page) => void;
}

export type FetchPage = (conditions: readonly string[], options: PageOptions) => Promise<Page>;

interface Feature {
  readonly attributes: Readonly<Record<string, Cell>>;
  readonly geometry?: object | null;
}

function isFeature(feature: Partial<Feature> | null): boolean {
  return typeof feature?.attributes === "object" && feature.attributes !== null;
}

export const answerSchema = z.object({
  // Not `z.array`, which would copy every feature.
  features: z.custom<Feature[]>((features) => Array.isArray(features) && features.every(isFeature)),
  fields: z.array(z.object({ name: z.string() })).nullish(),
  spatialReference: spatialReferenceSchema.nullish(),
  exceededTransferLimit: z.boolean().nullish(),
});

type Answer = z.infer<typeof answerSchema>;

/** Asks for `columns` alone, and the object id. `publishedSrid` is that of the layer's shapes, if it is known. */
export function createPageFetcher(
  selection: Selection,
  columns: readonly Column[],
  publishedSrid: number | undefined,
): FetchPage {
  const { service, layer } = selection;
  const idField = objectIdFieldOf(layer);
  const names = new Set(columns.filter((column) => column.type !== "geometry").map((column) => column.name));
  if (idField) names.add(idField);
  const wantsShape = columns.some((column) => column.type === "geometry");
  const shared: Parameters = {
    // Some servers refuse their own odd field names, such as SHAPE.STArea(), when they are spelled out.
    outFields: attributeColumns(layer).every((column) => names.has(column.name)) ? "*" : [...names].join(","),
    returnGeometry: String(wantsShape),
    ...(wantsShape && layer.hasZ && { returnZ: "true" }),
    ...(wantsShape && layer.hasM && { returnM: "true" }),
  };
  const bigIntegers = hasBigIntegers(layer);

  return (conditions, { parameters, signal, check }) => {
    const read = (body: unknown): Page => {
      const answer = answerSchema.parse(body);
      const srid = answer.spatialReference ? sridFromEsri(answer.spatialReference) : undefined;
      if (wantsShape && srid !== undefined && srid !== publishedSrid) {
        throw new SourceChangedError(`${service.address} changed its coordinate system to EPSG:${srid}`);
      }
      const page = decode(answer, columns, selection);
      check?.(page);
      return page;
    };
    const all = { ...filterOf(selection, ...conditions), ...shared, ...parameters };
    return service.ask("/query", all, read, { signal, bigIntegers });
  };
}

function decode(answer: Answer, columns: readonly Column[], { service, layer }: Selection): Page {
  const { features } = answer;
  const exceeded = answer.exceededTransferLimit ?? false;
  if (features.length === 0) return { ids: [], rows: [], exceeded };

  const idField = objectIdFieldOf(layer);
  const idKey = idField && keyOf(idField, answer);
  const idOf = (feature: Feature): number => (idKey ? Number(feature.attributes[idKey] ?? NaN) : 0);
  if (idField && (!idKey || features.some((feature) => Number.isNaN(idOf(feature))))) {
    throw new TransientError(`${service.address} sent features without their ${idField}`);
  }
  features.sort((a, b) => idOf(a) - idOf(b));

  const dimensions = dimensionsOf(layer.hasZ ?? false, layer.hasM ?? false);
  const readers = columns.map((column): ((feature: Feature) => Cell) => {
    if (column.type !== "geometry") return attributeReader(column, answer, service.address);
    return (feature) => {
      try {
        return feature.geometry && wkbFromEsri(feature.geometry, column.srid ?? 0, dimensions);
      } catch (error) {
        if (!(error instanceof GeometryError)) throw error;
        const which = idField ? `${idField} ${idOf(feature)}` : "a feature";
        throw new TsdbtError("data", `The shape of ${which} at ${service.address} cannot be read: ${error.message}.`, {
          hint: "Leave that feature out with `where`, and tell the publisher.",
        });
      }
    };
  });
  return { ids: features.map(idOf), rows: features.map((feature) => readers.map((read) => read(feature))), exceeded };
}

function attributeReader(column: Column, answer: Answer, address: string): (feature: Feature) => Cell {
  const key = keyOf(column.name, answer);
  if (key === undefined) {
    if (mayBeWithheld(column)) return () => null;
    throw new SourceChangedError(`${address} describes the field ${column.name} but does not send it`, {
      hint: "If it never does, add the field to `exclude`.",
    });
  }
  const convert = converterFor(column.type);
  return ({ attributes }) => {
    const value = attributes[key];
    return value === null || value === undefined ? null : convert(value);
  };
}

/** How an answer spells a field, which is not always as the layer's description does. */
function keyOf(name: string, { features, fields }: Answer): string | undefined {
  if (features.some((feature) => Object.hasOwn(feature.attributes, name))) return name;
  const sent = [...Object.keys(features[0]?.attributes ?? {}), ...(fields ?? []).map((field) => field.name)];
  return sent.find((key) => key.toLowerCase() === name.toLowerCase());
}
