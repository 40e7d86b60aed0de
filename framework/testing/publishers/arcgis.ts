import { describeLayer, type ServedLayer } from "./arcgis-layer.ts";
import { answerQuery, RefusedQuery } from "./arcgis-query.ts";
import { htmlReply, jsonReply, type Publisher, type Reply } from "./loopback.ts";

/** ArcGIS sends its errors under status 200. */
export function arcgisError(code: number, message: string, details: readonly string[] = []): Reply {
  return jsonReply({ error: { code, message, details } });
}

/** Speaks ArcGIS REST for layers by their path, such as `/arcgis/rest/services/Parcels/FeatureServer/0`. */
export function arcgisPublisher(layers: Readonly<Record<string, ServedLayer>>): Publisher {
  return ({ path, parameters, headers }) => {
    const layer = layers[path.replace(/\/query$/, "")];
    if (!layer) return undefined;
    if (!/^p?json$/.test(parameters.get("f") ?? "")) return htmlReply("ArcGIS REST Services Directory");
    if (layer.token !== undefined) {
      const token = parameters.get("token") ?? headers["x-esri-authorization"]?.toString().replace(/^Bearer /, "");
      if (token === undefined) return arcgisError(499, "Token Required");
      if (token !== layer.token) return arcgisError(498, "Invalid token.");
    }
    try {
      return jsonReply(path.endsWith("/query") ? answerQuery(layer, parameters) : describeLayer(layer));
    } catch (error) {
      if (!(error instanceof RefusedQuery)) throw error;
      return arcgisError(400, "Cannot perform query. Invalid query parameters.", [error.message]);
    }
  };
}
