// What a user's extractor can import from "tsdbt".
export { z } from "zod";
export { TsdbtError } from "../errors/error.ts";
export {
  defineExtractor,
  type Extractor,
  type ExtractorContext,
  type ExtractorPage,
  type ExtractorReadContext,
  type ExtractorRecord,
} from "./define-extractor.ts";
export { HttpStatusError, SourceChangedError, TransientError, type Http } from "./http/http.ts";
