import proj4 from "proj4";
import type { ServedLayer } from "tsdbt/publishers";
import type { Point, Ring } from "./lots.ts";

const lambert = (parallels: string): string => `+proj=lcc ${parallels} +x_0=500000 +ellps=GRS80 +units=us-ft`;
const PROJECTIONS = {
  2926: lambert("+lat_0=47 +lon_0=-120.833333333333 +lat_1=48.7333333333333 +lat_2=47.5"),
  2927: lambert("+lat_0=45.3333333333333 +lon_0=-120.5 +lat_1=47.3333333333333 +lat_2=45.8333333333333"),
  3857: "EPSG:3857",
};
export type Srid = keyof typeof PROJECTIONS;

export function fromDegrees(longitude: number, latitude: number): Point {
  return proj4(PROJECTIONS[2927]).forward<Point>([longitude, latitude]);
}

/** Each field's Esri type, its value for an item, and its coded values if it has a domain. */
export type Fields<Item> = Readonly<
  Record<string, readonly [type: string, value: (item: Item) => unknown, domain?: object]>
>;

export interface Table<Item> {
  readonly fields: Fields<Item>;
  readonly count: number;
  readonly itemAt: (index: number) => Item;
  readonly editedAt: number;
  readonly shapes?: { readonly srid: Srid; readonly ringOf: (item: Item) => Ring | null };
}

/** The models know sample data by this description. */
const GENERATED = "Generated sample data.";

export function layerOf<Item>({ fields, count, itemAt, editedAt, shapes }: Table<Item>): ServedLayer {
  const entries = Object.entries(fields).map(([name, [type, value, domain]]) => ({ name, type, value, domain }));
  const converter = shapes && shapes.srid !== 2927 ? proj4(PROJECTIONS[2927], PROJECTIONS[shapes.srid]) : undefined;
  const publish = (point: Point): number[] =>
    (converter?.forward(point) ?? point).map((value) => Math.round(value * 1e4) / 1e4);
  return {
    fields: [
      { name: "OBJECTID", type: "esriFieldTypeOID", description: GENERATED },
      ...entries.map(({ name, type, domain }) => ({ name, type: `esriFieldType${type}`, domain })),
    ],
    ...(shapes && { geometryType: "esriGeometryPolygon", spatialReference: { wkid: shapes.srid } }),
    count,
    lastEditDate: editedAt,
    metadata: { description: `${GENERATED} No row describes a real parcel or person.` },
    objectIdAt: (index) => index + 1,
    featureAt(index) {
      const item = itemAt(index);
      const attributes: Record<string, unknown> = { OBJECTID: index + 1 };
      for (const { name, value } of entries) attributes[name] = value(item);
      const ring = shapes?.ringOf(item);
      return { attributes, geometry: ring ? { rings: [ring.map(publish)] } : undefined };
    },
  };
}
