// Every export of this file is a `StateTable`.

export * from "./extracts.ts";
export * from "./builds.ts";
