export { ProjectErrors, TsdbtError } from "./errors/error.ts";
export type { EngineEvent } from "./events.ts";
export { createInvocation, type Invocation } from "./invocation.ts";
export { z } from "zod";
export {
  defineExtractor,
  type Extractor,
  type ExtractorContext,
  type ExtractorPage,
  type ExtractorReadContext,
  type ExtractorRecord,
} from "./extract/define-extractor.ts";
export { HttpStatusError, SourceChangedError, TransientError, type Http } from "./extract/http/http.ts";
