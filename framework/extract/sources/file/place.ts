import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import type { SourceContext } from "../../source.ts";
import { archiveIn } from "./archive.ts";
import { localFile } from "./local-file.ts";
import type { Origin } from "./origin.ts";
import { remoteFile } from "./remote-file.ts";

/** The settings that say where a file is. */
export const placeSettings = z.strictObject({
  path: z.string().min(1).optional(),
  url: z.url({ protocol: /^https?$/ }).optional(),
  headers: z.record(z.string(), z.string()).optional(),
  archive: z.string().min(1).optional(),
});

export type Place = z.infer<typeof placeSettings>;

export function originOf({ path, url, headers, archive }: Place, context: SourceContext, isOptional = false): Origin {
  if (url !== undefined && path === undefined) {
    const keep = archive === undefined ? undefined : archiveIn(archive, context);
    return remoteFile({ url, secretHeaders: headers, keep, isOptional }, context);
  }
  if (path === undefined || url !== undefined) {
    throw new TsdbtError("project", "Set either `path` or `url`.", { location: context.locate() });
  }
  if (archive !== undefined || headers !== undefined) {
    throw new TsdbtError("project", "`archive` and `headers` apply to a `url`, not to a `path`.", {
      location: context.locate(archive === undefined ? "headers" : "archive"),
    });
  }
  return localFile(path, context);
}
