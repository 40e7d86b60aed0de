import { acceptedValues, notNull, relationships, unique } from "./column-tests.ts";
import type { BuiltInTest } from "./generic-test.ts";
import { geometryType, noOverlaps, spatialIndex, srid, validGeometry, withinBounds } from "./geometry-tests.ts";
import { rowsConserved } from "./rows-conserved.ts";

/** By the name used in YAML. A user's `test_<name>` macro wins over any of them. */
export const GENERIC_TESTS: ReadonlyMap<string, BuiltInTest> = new Map([
  ["unique", unique],
  ["not_null", notNull],
  ["accepted_values", acceptedValues],
  ["relationships", relationships],
  ["valid_geometry", validGeometry],
  ["srid", srid],
  ["geometry_type", geometryType],
  ["within_bounds", withinBounds],
  ["no_overlaps", noOverlaps],
  ["spatial_index", spatialIndex],
  ["rows_conserved", rowsConserved],
]);
