import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { SourceChangedError } from "../../http/http.ts";
import { canPageInOrder, type Layer } from "./layer.ts";
import { RefusedError, type Parameters, type Service } from "./service.ts";

/** The rows of one layer that an extract is after. */
export interface Selection {
  readonly service: Service;
  readonly layer: Layer;
  readonly where: string | undefined;
}

/** The parameters that pick the selection's rows that also meet `conditions`. */
export function filterOf({ layer, where }: Selection, ...conditions: string[]): Parameters {
  return {
    where: [...(where === undefined ? [] : [`(${where})`]), ...conditions].join(" AND ") || "1=1",
    ...(layer.datesInUnknownTimezone && { timeReferenceUnknownClient: "true" }),
  };
}

/** The oldest servers cannot count: they refuse, or ignore the parameter and send features. */
const countSchema = z.object({ count: z.number() }).or(z.object({ features: z.array(z.unknown()) }));

export async function fetchCount(selection: Selection, idField: string | undefined): Promise<number | undefined> {
  // Naming a field keeps a server that ignores `returnCountOnly` from sending one that is excluded.
  const parameters = { ...filterOf(selection), returnCountOnly: "true", ...(idField && { outFields: idField }) };
  try {
    const answer = await selection.service.ask("/query", parameters, (body) => countSchema.parse(body));
    return "count" in answer ? answer.count : undefined;
  } catch (error) {
    if (error instanceof RefusedError && idField && !canPageInOrder(selection.layer)) return undefined;
    throw error;
  }
}

const idsSchema = z.object({ objectIds: z.custom<number[]>(Array.isArray).nullable() });

/** Every object id, in order. Some servers cap the list, so it is asked for until it is as long as `count`. */
export async function fetchObjectIds(
  selection: Selection,
  idField: string,
  count: number | undefined,
): Promise<Float64Array> {
  const { service, layer } = selection;
  let ids = new Float64Array(0);
  while (ids.length < (count ?? Infinity)) {
    const last = ids.at(-1);
    const parameters = {
      ...filterOf(selection, ...(last === undefined ? [] : [`${idField} > ${last}`])),
      returnIdsOnly: "true",
      ...(canPageInOrder(layer) && { orderByFields: idField }),
    };
    const listed = await service.ask("/query", parameters, (body) => idsSchema.parse(body).objectIds ?? []);
    const more = new Float64Array(listed).sort();
    if (!more.every(Number.isSafeInteger)) {
      throw new TsdbtError("publisher", `${service.address} has object ids that are not integers of 53 bits.`);
    }
    if ((more[0] ?? -Infinity) <= (last ?? -Infinity)) break;
    const joined = new Float64Array(ids.length + more.length);
    joined.set(ids);
    joined.set(more, ids.length);
    ids = joined;
  }
  if (count !== undefined && ids.length !== count) {
    throw new SourceChangedError(`${service.address} counts ${count} features but lists ${ids.length} object ids`);
  }
  return ids;
}
