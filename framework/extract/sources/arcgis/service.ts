import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import { parseJson } from "../../http/client.ts";
import { addressOf } from "../../http/exchange.ts";
import { TransientError, type Http, type HttpRequest } from "../../http/http.ts";

/** Esri's own client posts a form above this length. */
const LONGEST_URL = 2000;

export type Parameters = Readonly<Record<string, string>>;

export interface AskOptions {
  readonly signal?: AbortSignal;
  /** Gives integers beyond 53 bits as strings, which `JSON.parse` would round. */
  readonly bigIntegers?: boolean;
}

/** One ArcGIS REST resource. Errors, which arrive under status 200, are thrown; `read` sees only real answers. */
export interface Service {
  readonly address: string;
  ask<T>(path: "" | "/query", parameters: Parameters, read: (body: unknown) => T, options?: AskOptions): Promise<T>;
}

const errorSchema = z.object({
  error: z.object({
    code: z.coerce.number().catch(0),
    message: z.string().catch(""),
    details: z.array(z.string()).catch([]),
  }),
});

/** The server understood the request and will not answer it. */
export class RefusedError extends TsdbtError {}

export function createService(http: Http, url: string, token: string | undefined, isDiscreet = false): Service {
  const address = addressOf(url);
  return {
    address,
    ask(path, parameters, read, { signal, bigIntegers } = {}) {
      const target = new URL(url);
      target.pathname += path;
      const all = { ...parameters, f: "json" };
      const isLong = target.href.length + new URLSearchParams(all).toString().length > LONGEST_URL;
      const request: HttpRequest = {
        url: target.href,
        ...(isLong ? { form: all } : { query: all }),
        secretQuery: { token },
        signal,
      };
      const check = (body: unknown): ReturnType<typeof read> => {
        if (typeof body === "object" && body !== null && "error" in body) {
          throw explain(errorSchema.parse(body).error, address, isDiscreet);
        }
        return read(body);
      };
      return bigIntegers ? http.text(request, (text) => check(parseExactly(text, address))) : http.json(request, check);
    },
  };
}

function parseExactly(text: string, address: string): unknown {
  // Strings are matched too, so that digits inside them are left alone.
  const quoted = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d{16,}$/.test(token) ? `"${token}"` : token,
  );
  return parseJson(quoted, address);
}

/** `isDiscreet` keeps the server's words out of the error, where they could hold excluded values. */
function explain(error: z.infer<typeof errorSchema>["error"], address: string, isDiscreet: boolean): TsdbtError {
  const { code, message } = error;
  const said = `${address} answered ${code}${isDiscreet ? "" : `: ${message}`}`;
  const details = isDiscreet ? [] : error.details;
  const text = [message, ...error.details].join(" ");
  if (code === 429) {
    return new TransientError(said, { details, waitMs: Number(/retry after (\d+)/i.exec(text)?.[1] ?? 0) * 1000 });
  }
  if ([401, 403, 498, 499].includes(code)) {
    const hint = `Give the extract a valid token: token: "{{ env_var('ARCGIS_TOKEN') }}"`;
    return new TsdbtError("publisher", said, { details, hint });
  }
  // A bare "Unable to perform query" is how an overloaded server answers, so only a named cause is final.
  const named = /invalid (field|url|layer)|parameter is invalid|not (supported|found|exist)/i.test(text);
  if (code === 404 || (code < 500 && named)) {
    return new RefusedError("publisher", said, { details, hint: "Check the extract's `url` and `where`." });
  }
  return new TransientError(said, { details });
}
