// Every export of this file is a `Benchmark`.

export * from "./build/build.ts";
export * from "./build/compile.ts";
export * from "./build/seed.ts";
export * from "./build/test.ts";
export * from "./export/export.ts";
export * from "./extract/arcgis.ts";
export * from "./extract/files.ts";
export * from "./extract/osm.ts";
