// What a user's extractor or model can import from "tsdbt".
export * from "../extract/extractor-api.ts";
export { type CodeModel, defineModel, type ModelContext } from "./define-model.ts";
