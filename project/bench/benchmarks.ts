// Every export of this file is a `Benchmark` of the root project.

export * from "./parcels.ts";
export * from "./routing.ts";
export * from "./philadelphia.ts";
