import { TsdbtError } from "../../../errors/error.ts";
import { sridFromEsri } from "../../geometry/crs.ts";
import type { Column, SourceContext } from "../../source.ts";
import { canPageInOrder, objectIdFieldOf, type SpatialReference } from "./layer.ts";
import { answerSchema } from "./page.ts";
import { filterOf, type Selection } from "./query.ts";
import { RefusedError } from "./service.ts";

const GEOMETRY_TYPES: Readonly<Record<string, string>> = {
  esriGeometryPoint: "Point",
  esriGeometryMultipoint: "MultiPoint",
  esriGeometryPolyline: "MultiLineString",
  esriGeometryPolygon: "MultiPolygon",
};

/** The SRID that features arrive in, or nothing for a custom system. */
export async function fetchSrid(selection: Selection): Promise<number | undefined> {
  // A layer's extent is not always in the system of its features, so an answer is believed first.
  const reference = (await referenceOfAnswer(selection)) ?? selection.layer.extent?.spatialReference;
  return reference ? sridFromEsri(reference) : undefined;
}

async function referenceOfAnswer(selection: Selection): Promise<SpatialReference | null | undefined> {
  const { service, layer } = selection;
  const idField = objectIdFieldOf(layer);
  // Without a field to name, the server would choose one, perhaps an excluded one.
  if (!idField) return undefined;
  const parameters = {
    ...filterOf(selection),
    outFields: idField,
    returnGeometry: "true",
    ...(canPageInOrder(layer) && { resultRecordCount: "1" }),
  };
  try {
    return await service.ask("/query", parameters, (body) => answerSchema.parse(body).spatialReference);
  } catch (error) {
    if (error instanceof RefusedError) return undefined;
    throw error;
  }
}

export function shapeColumn(
  { service, layer }: Selection,
  srids: { readonly published: number | undefined; readonly given: number | undefined },
  context: SourceContext,
): Column {
  const type = GEOMETRY_TYPES[layer.geometryType ?? ""];
  if (!type) {
    throw new TsdbtError("publisher", `${service.address} has shapes of an unsupported type, ${layer.geometryType}.`, {
      location: context.locate("url"),
    });
  }
  const { published, given } = srids;
  const srid = published ?? given;
  if (srid === undefined) {
    throw new TsdbtError("publisher", `${service.address} is in a coordinate system that has no known EPSG code.`, {
      location: context.locate("url"),
      details: [JSON.stringify(layer.extent?.spatialReference ?? "It names none.")],
      hint: "Add `srid:` to the extract, with the SRID that its coordinates are in.",
    });
  }
  if (given !== undefined && given !== srid) {
    throw new TsdbtError("project", `srid is ${given}, but ${service.address} publishes in EPSG:${srid}.`, {
      location: context.locate("srid"),
      hint: "Remove `srid`. Raw shapes stay in the publisher's system; use st_transform in a model.",
    });
  }
  const geometryType = `${type}${layer.hasZ ? "Z" : ""}${layer.hasM ? "M" : ""}`;
  return { name: "geom", type: "geometry", srid, geometryType };
}
