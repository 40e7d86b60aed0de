// `tsdbt/publishers`: loopback servers that speak publishers' protocols, for tests, benchmarks and sample data.
export { arcgisError, arcgisPublisher } from "./arcgis.ts";
export type { ServedFeature, ServedField, ServedLayer } from "./arcgis-layer.ts";
export { censusPublisher, type ServedCensusDataset, type ServedPlace, type ServedVariable } from "./census.ts";
export { faultFor, htmlReply, jsonReply, serveLoopback } from "./loopback.ts";
export type { Fault, Loopback, LoopbackRequest, Publisher, Reply } from "./loopback.ts";
export { socrataError, socrataPublisher, type ServedSocrataColumn, type ServedSocrataDataset } from "./socrata.ts";
export { osmPbfOf, type SampleOsm } from "../files/osm-pbf.ts";
export { shapefileOf, zippedShapefile, type SampleShapefile } from "../files/shapefile.ts";
export { zipOf } from "../files/zip.ts";
