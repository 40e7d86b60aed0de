import * as z from "zod";
import { TsdbtError } from "../../../errors/error.ts";
import type { Version } from "../../source.ts";
import type { Service } from "./service.ts";

const code = z.union([z.string(), z.number()]);
const named = z.object({ id: code, name: z.string() });

export const spatialReferenceSchema = z.object({
  wkid: z.number().nullish(),
  latestWkid: z.number().nullish(),
  wkt: z.string().nullish(),
});

export type SpatialReference = z.infer<typeof spatialReferenceSchema>;

const fieldSchema = z.object({
  name: z.string(),
  type: z.string().transform((type) => type.replace("esriFieldType", "")),
  alias: z.string().nullish(),
  description: z.string().nullish(),
  domain: z
    .object({
      name: z.string().nullish(),
      codedValues: z.array(z.object({ code: code.nullable(), name: z.string().nullable() })).nullish(),
    })
    .nullish(),
});

export type Field = z.infer<typeof fieldSchema>;

const layerSchema = z.object({
  name: z.string().nullish(),
  description: z.string().nullish(),
  fields: z.array(fieldSchema).min(1),
  geometryType: z.string().nullish(),
  hasZ: z.boolean().nullish(),
  hasM: z.boolean().nullish(),
  extent: z.object({ spatialReference: spatialReferenceSchema.nullish() }).nullish(),
  objectIdField: z.string().nullish(),
  typeIdField: z.string().nullish(),
  types: z.array(named).nullish().catch(null),
  maxRecordCount: z.number().nullish(),
  datesInUnknownTimezone: z.boolean().nullish(),
  advancedQueryCapabilities: z
    .object({ supportsPagination: z.boolean().nullish(), supportsOrderBy: z.boolean().nullish() })
    .nullish(),
  editingInfo: z
    .object({
      lastEditDate: z.number().nullish(),
      dataLastEditDate: z.number().nullish(),
      schemaLastEditDate: z.number().nullish(),
    })
    .nullish(),
});

export type Layer = z.infer<typeof layerSchema>;

/** A service's root or a group layer: it lists layers and has no fields. */
const containerSchema = z
  .object({
    fields: z.array(z.unknown()).max(0).nullish(),
    layers: z.array(named).nullish(),
    subLayers: z.array(named).nullish(),
    tables: z.array(named).nullish(),
    currentVersion: z.number().nullish(),
  })
  .refine((container) => Boolean(container.currentVersion ?? container.layers ?? container.subLayers));

export function fetchLayer(service: Service): Promise<Layer> {
  return service.ask("", {}, (body) => {
    const container = containerSchema.safeParse(body).data;
    if (!container) return layerSchema.parse(body);
    const members = [container.layers, container.subLayers, container.tables].flatMap((list) => list ?? []);
    throw new TsdbtError("publisher", `${service.address} is not a feature layer or a table.`, {
      details: members.map((member) => `${member.id}: ${member.name}`),
      hint: "End the URL with a layer's number, as in .../FeatureServer/0.",
    });
  });
}

export function objectIdFieldOf(layer: Layer): string | undefined {
  return layer.objectIdField || layer.fields.find((field) => field.type === "OID")?.name;
}

export function canPageInOrder({ advancedQueryCapabilities: can }: Layer): boolean {
  return Boolean(can?.supportsPagination && can.supportsOrderBy);
}

export function versionOf(layer: Layer): Version | undefined {
  const dates = Object.values(layer.editingInfo ?? {}).filter((date) => typeof date === "number" && date > 0);
  return dates.length === 0 ? undefined : { editedAt: new Date(Math.max(...dates.map(Number))) };
}
