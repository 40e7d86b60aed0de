// Every export of this file is a command.

export * from "./build.ts";
export * from "./clean.ts";
export * from "./compile.ts";
export * from "./db.ts";
export * from "./debug.ts";
export * from "./deps.ts";
export * from "./diff.ts";
export * from "./export.ts";
export * from "./extract.ts";
export * from "./generate-staging.ts";
export * from "./init.ts";
export * from "./ls.ts";
export * from "./parse.ts";
export * from "./pipeline.ts";
export * from "./plan.ts";
export * from "./retry.ts";
export * from "./run-operation.ts";
export * from "./show.ts";
export * from "./site.ts";
export * from "./source-freshness.ts";
