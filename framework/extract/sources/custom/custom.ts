import * as z from "zod";
import { cellOf } from "../../../user-code/columns.ts";
import { TsdbtError } from "../../../errors/error.ts";
import type { ExtractorReadContext } from "../../define-extractor.ts";
import { SourceChangedError } from "../../http/http.ts";
import type { Block, ReadRequest, Source, SourceContext, SourceType } from "../../source.ts";
import { loadExtractor, type LoadedExtractor } from "./load-extractor.ts";

/** The source that a user's `defineExtractor` file describes. */
export async function custom(block: Block): Promise<SourceType> {
  const loaded = await loadExtractor(block);
  const { settings = z.object({}) } = loaded.extractor;
  return {
    // Strict whatever the user wrote: a misspelled `exclude` that was passed over would leak.
    settings:
      settings instanceof z.ZodObject ? settings.strict().safeExtend({ module: z.string() } as never) : settings,
    fingerprint: loaded.code,
    open: (values, context) => openExtractor(loaded, values, context),
  };
}

function openExtractor({ extractor, columns, blame }: LoadedExtractor, settings: unknown, base: SourceContext): Source {
  const context = { ...base, settings };
  const contextOf = ({ columns: wanted, cursor, since, limit }: ReadRequest): ExtractorReadContext<unknown> => ({
    ...context,
    wanted: new Set(wanted.map(({ name }) => name)),
    cursor,
    since,
    limit,
  });

  function failureOf(error: unknown): TsdbtError {
    const failure = blame(error);
    if (!base.hasExclusions || error instanceof TsdbtError) return failure;
    return new TsdbtError("data", `The extractor failed with ${error instanceof Error ? error.name : "an error"}.`, {
      location: failure.location,
      hint: "Its message is not shown or logged, since it could hold excluded values. That of a TsdbtError is.",
    });
  }

  async function ask<T>(question: () => Promise<T> | undefined): Promise<T | undefined> {
    try {
      return await question();
    } catch (error) {
      throw failureOf(error);
    }
  }

  return {
    incremental: extractor.incremental,
    version: () => ask(() => extractor.version?.(context)),
    describe: async () => ({ columns, description: extractor.description, publisherKey: extractor.publisherKey }),
    count: (request) => ask(() => extractor.count?.(contextOf(request))),
    async *read(request) {
      const cursors = new Set<string>();
      try {
        for await (const { records, cursor, watermark } of extractor.read(contextOf(request))) {
          if (cursor !== undefined && records.length > 0) {
            if (cursors.has(cursor)) throw new SourceChangedError(`Two pages of ${base.name} gave the same cursor`);
            cursors.add(cursor);
          }
          const rows = records.map((record) => request.columns.map((column) => cellOf(record[column.name], column)));
          yield { rows, cursor, watermark };
        }
      } catch (error) {
        throw failureOf(error);
      }
    },
  };
}
