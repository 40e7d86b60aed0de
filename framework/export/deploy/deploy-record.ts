import * as z from "zod";
import { TsdbtError } from "../../errors/error.ts";
import type { BucketFolder } from "./bucket-folder.ts";

const RECORD_PATH = ".tsdbt-deploy.json";
const FORMAT = 1;

const recordShape = z.object({
  format: z.literal(FORMAT),
  owner: z.object({ project: z.string(), target: z.string(), site: z.string() }),
  /** The run that wrote it. */
  run: z.string(),
  /** What is known to be there. `digest` covers the bytes and the headers. */
  files: z.array(z.object({ path: z.string(), digest: z.string(), etag: z.string() })),
  /** Written before any upload starts: these may or may not have arrived. */
  pending: z.array(z.string()),
  /** Whether the CDN has yet to hear of a change. */
  invalidate: z.boolean(),
});

export type DeployRecord = Omit<z.infer<typeof recordShape>, "format">;

/** The list, kept beside a deployed site, of the files that deploys put there. */
export class RecordFile {
  readonly #folder: BucketFolder;
  #text: string | undefined;

  constructor(folder: BucketFolder) {
    this.#folder = folder;
  }

  async read(): Promise<DeployRecord | undefined> {
    this.#text = (await this.#folder.read(RECORD_PATH))?.text;
    if (this.#text === undefined) return undefined;
    const name = this.#folder.name + RECORD_PATH;
    let format = FORMAT;
    try {
      const value: unknown = JSON.parse(this.#text);
      ({ format } = z.object({ format: z.int() }).parse(value));
      return recordShape.parse(value);
    } catch (cause) {
      if (format > FORMAT) {
        const message = `A newer tsdbt wrote ${name}: it has format ${format}, and this release reads up to ${FORMAT}.`;
        throw new TsdbtError("data", message, { hint: "Upgrade tsdbt. Nothing was changed." });
      }
      const hint = "Restore it, or delete it and deploy with --overwrite. Nothing was changed.";
      throw new TsdbtError("data", `${name} is damaged.`, { hint, cause });
    }
  }

  /** Not every server has conditional writes, so the record is read again. */
  async checkUnchanged(): Promise<void> {
    if ((await this.#folder.read(RECORD_PATH))?.text === this.#text) return;
    throw new TsdbtError("data", `Another deploy is writing ${this.#folder.name}, so this one stopped.`, {
      hint: "Deploy again once it has ended.",
    });
  }

  async write(record: DeployRecord): Promise<void> {
    await this.checkUnchanged();
    const text = JSON.stringify({ format: FORMAT, ...record });
    await this.#folder.put(RECORD_PATH, text, { "content-type": "application/json", "cache-control": "no-store" });
    this.#text = text;
  }
}
