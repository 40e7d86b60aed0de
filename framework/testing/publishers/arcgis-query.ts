import { objectIdField, pageLimit, type ServedField, type ServedLayer } from "./arcgis-layer.ts";

/** A query that a real server would refuse. */
export class RefusedQuery extends Error {}

/** The features that match, as positions in the layer, without listing them when they are a plain range. */
interface Matches {
  readonly length: number;
  indexAt(position: number): number;
}

const COMPARISONS: Readonly<Record<string, (left: number | string, right: number | string) => boolean>> = {
  "=": (left, right) => left === right,
  "<>": (left, right) => left !== right,
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
};

/** The answer to `{layer}/query`. Its `where` understands comparisons with a literal, joined by `and`. */
export function answerQuery(layer: ServedLayer, parameters: URLSearchParams): object {
  const matches = findMatches(layer, parameters.get("where") ?? "");
  if (parameters.get("returnCountOnly") === "true") return { count: matches.length };
  if (parameters.get("returnIdsOnly") === "true") {
    const length = Math.min(matches.length, layer.idLimit ?? Infinity);
    const objectIds = Array.from({ length }, (_, position) => objectIdAt(layer, matches.indexAt(position)));
    // Real servers give null for no ids, and promise no order.
    return { objectIdFieldName: objectIdField(layer), objectIds: length === 0 ? null : objectIds.reverse() };
  }
  if (layer.legacy && ["resultOffset", "resultRecordCount", "orderByFields"].some((name) => parameters.has(name))) {
    throw new RefusedQuery("Pagination is not supported.");
  }
  return featurePage(layer, matches, parameters);
}

function featurePage(layer: ServedLayer, matches: Matches, parameters: URLSearchParams): object {
  const fields = outFields(layer, parameters.get("outFields") ?? "");
  const offset = Number(parameters.get("resultOffset") ?? 0);
  const limit = Math.min(Number(parameters.get("resultRecordCount") ?? Infinity), pageLimit(layer));
  const withGeometry = layer.geometryType !== undefined && parameters.get("returnGeometry") !== "false";
  const features = Array.from({ length: Math.max(0, Math.min(limit, matches.length - offset)) }, (_, position) => {
    const index = matches.indexAt(layer.legacy ? matches.length - 1 - position : offset + position);
    const feature = layer.featureAt(index);
    const attributes: Record<string, unknown> = {};
    for (const { name } of fields) attributes[name] = feature.attributes[name] ?? null;
    return { attributes, geometry: withGeometry ? feature.geometry : undefined };
  });
  return {
    objectIdFieldName: objectIdField(layer),
    ...(withGeometry && { geometryType: layer.geometryType, spatialReference: layer.spatialReference }),
    fields,
    ...(!layer.legacy && offset + features.length < matches.length && { exceededTransferLimit: true }),
    features,
  };
}

function outFields(layer: ServedLayer, list: string): ServedField[] {
  const fields = list === "*" ? layer.fields : list.split(",").map((name) => fieldNamed(layer, name, "outFields"));
  return fields.filter((field) => field.type !== "esriFieldTypeGeometry");
}

function fieldNamed(layer: ServedLayer, name: string, parameter: string): ServedField {
  const field = layer.fields.find((candidate) => candidate.name.toLowerCase() === name.trim().toLowerCase());
  if (!field) throw new RefusedQuery(`'${parameter}' parameter is invalid`);
  return field;
}

function objectIdAt(layer: ServedLayer, index: number): number {
  return layer.objectIdAt?.(index) ?? Number(layer.featureAt(index).attributes[objectIdField(layer) ?? ""]);
}

/** The first position whose id passes a test that all later ids pass too. */
function firstIndex(layer: ServedLayer, passes: (id: number) => boolean): number {
  let [low, high] = [0, layer.count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(objectIdAt(layer, middle))) high = middle;
    else low = middle + 1;
  }
  return low;
}

function findMatches(layer: ServedLayer, where: string): Matches {
  let [start, end] = [0, layer.count];
  const filters: ((index: number) => boolean)[] = [];
  for (const term of where.split(/\s+and\s+/i)) {
    const [, name = "", operator = "", literal = ""] =
      /^[\s(]*([\w.]+)\s*([<>=]{1,2})\s*('[^']*'|-?[\d.]+)[\s)]*$/.exec(term) ?? [];
    const compare = COMPARISONS[operator];
    if (!compare) throw new RefusedQuery("'where' parameter is invalid");
    if (name === "1" && literal === "1") continue;
    const field = fieldNamed(layer, name, "where");
    const value = literal.startsWith("'") ? literal.slice(1, -1) : Number(literal);
    const isId = field.type === "esriFieldTypeOID";
    if (isId && /^>=?$/.test(operator))
      start = Math.max(
        start,
        firstIndex(layer, (id) => compare(id, value)),
      );
    else if (isId && /^<=?$/.test(operator))
      end = Math.min(
        end,
        firstIndex(layer, (id) => !compare(id, value)),
      );
    else filters.push((index) => compare(layer.featureAt(index).attributes[field.name] as number | string, value));
  }
  const length = Math.max(0, end - start);
  if (filters.length === 0) return { length, indexAt: (position) => start + position };
  const kept = Array.from({ length }, (_, position) => start + position).filter((index) =>
    filters.every((filter) => filter(index)),
  );
  return { length: kept.length, indexAt: (position) => kept[position] ?? 0 };
}
