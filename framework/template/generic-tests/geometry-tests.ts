import { quoteLiteral } from "../../database/quote.ts";
import { listOf } from "../../manifest/plain-data.ts";
import { badArgument, columnOf, isGiven, numberArgument, sqlArgument } from "./arguments.ts";
import { type BuiltInTest, rowsWhere, type TestArguments } from "./generic-test.ts";

/** The cast admits geography, and costs a geometry column nothing, its index included. */
function shapeOf(args: TestArguments): string {
  return `(${columnOf(args)})::geometry`;
}

export const validGeometry: BuiltInTest = {
  parameters: ["column_name"],
  query(subject, args) {
    const shape = shapeOf(args);
    // With flags, st_isvalid sends no notice for each bad shape.
    return rowsWhere(subject, `st_isvalidreason(${shape}) as invalid_reason, *`, `not st_isvalid(${shape}, 0)`);
  },
};

export const srid: BuiltInTest = {
  parameters: ["column_name", "srid"],
  query(subject, args) {
    const found = `st_srid(${shapeOf(args)})`;
    return rowsWhere(subject, `${found} as found_srid, *`, `${found} <> ${numberArgument(args.srid, "srid", "4326")}`);
  },
};

const GEOMETRY_TYPES = [
  "Point",
  "LineString",
  "Polygon",
  "MultiPoint",
  "MultiLineString",
  "MultiPolygon",
  "GeometryCollection",
  "CircularString",
  "CompoundCurve",
  "CurvePolygon",
  "MultiCurve",
  "MultiSurface",
  "PolyhedralSurface",
  "Triangle",
  "Tin",
];

export const geometryType: BuiltInTest = {
  parameters: ["column_name", "types"],
  query(subject, args) {
    const types = listOf(args.types).map((given) =>
      GEOMETRY_TYPES.find((type) => new RegExp(`^(st_)?${type}$`, "i").test(String(given))),
    );
    if (types.length === 0 || types.includes(undefined)) {
      throw badArgument("types", `one or more of ${GEOMETRY_TYPES.join(", ")}`, "[Polygon, MultiPolygon]");
    }
    const found = `st_geometrytype(${shapeOf(args)})`;
    const accepted = types.map((type) => `'ST_${type}'`).join(", ");
    return rowsWhere(subject, `${found} as found_type, *`, `${found} not in (${accepted})`);
  },
};

export const withinBounds: BuiltInTest = {
  parameters: ["column_name", "bounds", "srid"],
  query(subject, args) {
    const example = "[-88.0, 41.6, -87.5, 42.1]";
    const bounds = listOf(args.bounds).map((value) => numberArgument(value, "bounds", example));
    const [west = 0, south = 0, east = 0, north = 0] = bounds;
    if (bounds.length !== 4 || west > east || south > north) {
      throw badArgument("bounds", "[min x, min y, max x, max y]", example);
    }
    const shape = isGiven(args.srid)
      ? `st_transform(${shapeOf(args)}, ${numberArgument(args.srid, "srid", "4326")})`
      : shapeOf(args);
    // The box operators round to single precision; these functions do not.
    const fails = `(st_xmin(${shape}) < ${west} or st_ymin(${shape}) < ${south} or st_xmax(${shape}) > ${east} or st_ymax(${shape}) > ${north})`;
    return rowsWhere(subject, `box2d(${shape})::text as found_bounds, *`, fails);
  },
};

/**
 * A view has no row ids, so pairs are told apart by the order of their shapes, and identical shapes are found by grouping.
 * The join reads the relation itself, so that `&&` can use its spatial index.
 */
export const noOverlaps: BuiltInTest = {
  parameters: ["column_name", "id_column", "tolerance", "partition_by"],
  query({ from }, args) {
    const id = isGiven(args.id_column) ? sqlArgument(args.id_column, "id_column", "parcel_id") : "null";
    const groups = listOf(args.partition_by).map((column) => sqlArgument(column, "partition_by", "[year]"));
    const tolerance = isGiven(args.tolerance) ? numberArgument(args.tolerance, "tolerance", "0.5") : 0;
    return {
      failingRows: `with shapes as not materialized (
  select (${id})::text as id, ${shapeOf(args)} as shape, row(${groups.join(", ")})::text as part from ${from}
),
pairs as (
  select a.id as first_id, b.id as second_id, st_intersection(a.shape, b.shape) as overlap
  from shapes as a
  join shapes as b on a.shape && b.shape and a.shape < b.shape${groups.length > 0 ? " and a.part = b.part" : ""}
  where left(st_relate(a.shape, b.shape), 1) = least(st_dimension(a.shape), st_dimension(b.shape))::text
  union all
  select min(id), max(id), shape from shapes where not st_isempty(shape) group by part, shape having count(*) > 1
)
select first_id, second_id, st_area(overlap) as overlap_area, st_astext(st_pointonsurface(overlap)) as overlap_at
from pairs${tolerance > 0 ? `\nwhere st_area(overlap) > ${tolerance}` : ""}`,
    };
  },
};

export const spatialIndex: BuiltInTest = {
  parameters: ["column_name"],
  query({ relation }, args) {
    const column = quoteLiteral(columnOf(args));
    return {
      failingRows: `select ${column}::text as column_without_index
where not exists (
  select
  from pg_index
  join pg_class on pg_class.oid = indexrelid
  join pg_am on pg_am.oid = relam
  join pg_attribute on attrelid = indrelid and attnum = any (indkey[0:indnkeyatts - 1])
  where indrelid = ${quoteLiteral(relation)}::regclass
    and attname = (parse_ident(${column}))[1]
    and amname in ('gist', 'spgist', 'brin')
    and indisvalid
    and indpred is null
)`,
    };
  },
};
