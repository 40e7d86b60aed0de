import { open } from "node:fs/promises";
import { TsdbtError } from "../../errors/error.ts";
import { inParallel } from "../sites/in-parallel.ts";
import { type AwsAnswer, type AwsClient, elements, elementText } from "./aws-client.ts";
import type { Bucket } from "./settings.ts";

/** A larger file is sent in parts, which bounds both memory and what a retry repeats. */
export const PART_BYTES = 8 * 2 ** 20;
const MAX_PARTS = 10_000;

type Headers = Readonly<Record<string, string>>;

/** As the signature spells it, so that no server reads a name in another way. */
function encode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function encodePath(path: string): string {
  return path.split("/").map(encode).join("/");
}

function queryOf(parameters: Headers): string {
  const pairs = Object.entries(parameters).map(([name, value]) => `${name}=${encode(value)}`);
  return pairs.length > 0 ? `?${pairs.join("&")}` : "";
}

function bare(etag: unknown): string {
  return String(etag).replaceAll('"', "");
}

/** The objects under one prefix of a bucket. Paths are relative to it. */
export class BucketFolder {
  /** Empty, or ending in `/`. */
  readonly prefix: string;
  /** For people. */
  readonly name: string;
  readonly #client: AwsClient;
  readonly #bucketUrl: string;

  constructor(client: AwsClient, bucket: Bucket, folder: string) {
    this.prefix = [bucket.prefix, folder].map((step) => step && `${step}/`).join("");
    this.name = `s3://${bucket.name}/${this.prefix}`;
    this.#client = client;
    this.#bucketUrl = bucket.url;
  }

  /** Each object's ETag. */
  async list(): Promise<Map<string, string>> {
    const etags = new Map<string, string>();
    for (let token = ""; ;) {
      const query = queryOf({ "list-type": "2", prefix: this.prefix, ...(token && { "continuation-token": token }) });
      const { text } = await this.#client.send({ method: "GET", url: `${this.#bucketUrl}/${query}` });
      if (!text.includes("<ListBucketResult"))
        throw new TsdbtError("publisher", `${this.#bucketUrl} is not a bucket.`, { hint: "Check `endpoint`." });
      for (const entry of elements(text, "Contents")) etags.set(this.#pathIn(entry), bare(elementText(entry, "ETag")));
      token = elementText(text, "NextContinuationToken");
      if (token === "") return etags;
    }
  }

  async read(path: string, method: "GET" | "HEAD" = "GET"): Promise<AwsAnswer | undefined> {
    const answer = await this.#client.send({ method, url: this.#url(path), mayBeMissing: true });
    return answer.status === 404 ? undefined : answer;
  }

  /** Gives the new ETag. */
  async put(path: string, body: Buffer | string, headers: Headers, query: Headers = {}): Promise<string> {
    return bare((await this.#client.send({ method: "PUT", url: this.#url(path, query), body, headers })).headers.etag);
  }

  /** Gives the new ETag. Readers get the old object until every part has arrived. */
  async putInParts(path: string, file: string, headers: Headers, signal: AbortSignal): Promise<string> {
    const started = await this.#client.send({ method: "POST", url: this.#url(path, { uploads: "" }), headers });
    const uploadId = elementText(started.text, "UploadId");
    const parts: string[] = [];
    const handle = await open(file);
    try {
      const { size } = await handle.stat();
      const partBytes = Math.max(PART_BYTES, Math.ceil(size / MAX_PARTS));
      const indexes = Array.from({ length: Math.ceil(size / partBytes) }, (_, index) => index);
      await inParallel(indexes, signal, async (index) => {
        const body = Buffer.alloc(Math.min(partBytes, size - index * partBytes));
        await handle.read(body, 0, body.length, index * partBytes);
        const etag = await this.put(path, body, {}, { partNumber: String(index + 1), uploadId });
        parts[index] = `<Part><PartNumber>${index + 1}</PartNumber><ETag>"${etag}"</ETag></Part>`;
      });
    } finally {
      await handle.close();
    }
    const { text } = await this.#client.send({
      method: "POST",
      url: this.#url(path, { uploadId }),
      headers: { "content-type": "application/xml" },
      body: `<CompleteMultipartUpload>${parts.join("")}</CompleteMultipartUpload>`,
    });
    return bare(elementText(text, "ETag"));
  }

  /** The parts of an upload that was cut short are invisible, and are paid for until it is aborted. */
  async abortUploads(paths: ReadonlySet<string>): Promise<void> {
    const url = `${this.#bucketUrl}/${queryOf({ uploads: "", prefix: this.prefix })}`;
    for (const upload of elements((await this.#client.send({ method: "GET", url })).text, "Upload")) {
      const path = this.#pathIn(upload);
      if (paths.has(path)) await this.delete(path, { uploadId: elementText(upload, "UploadId") });
    }
  }

  async delete(path: string, query: Headers = {}): Promise<void> {
    await this.#client.send({ method: "DELETE", url: this.#url(path, query), mayBeMissing: true });
  }

  #pathIn(entry: string): string {
    return elementText(entry, "Key").slice(this.prefix.length);
  }

  #url(path: string, query: Headers = {}): string {
    return `${this.#bucketUrl}/${encodePath(this.prefix + path)}${queryOf(query)}`;
  }
}
