export interface ServedField {
  readonly name: string;
  /** Such as `esriFieldTypeString`. */
  readonly type: string;
  readonly [property: string]: unknown;
}

export interface ServedFeature {
  readonly attributes: Readonly<Record<string, unknown>>;
  readonly geometry?: unknown;
}

/** A layer or table. It is read afresh for every request, so a test may change it while it is being served. */
export interface ServedLayer {
  fields: readonly ServedField[];
  /** Such as `esriGeometryPolygon`; absent for a table. */
  geometryType?: string;
  spatialReference?: object;
  count: number;
  /** Features are made on demand, so a layer may have millions. Object ids must not fall as `index` rises. */
  featureAt(index: number): ServedFeature;
  /** Spares making whole features for a list of ids. */
  objectIdAt?(index: number): number;
  /** The most features in a response, whatever `metadata` claims. 2,000 unless given. */
  pageLimit?: number;
  /** The most ids in a response. */
  idLimit?: number;
  lastEditDate?: number;
  token?: string;
  /** Like version 10.0: no paging or ordering, and features in no particular order. */
  legacy?: boolean;
  /** Laid over the layer's description. */
  metadata?: object;
}

export function objectIdField(layer: ServedLayer): string | undefined {
  return layer.fields.find((field) => field.type === "esriFieldTypeOID")?.name;
}

export function pageLimit(layer: ServedLayer): number {
  return layer.pageLimit ?? 2000;
}

/** The answer to `{layer}?f=json`. */
export function describeLayer(layer: ServedLayer): object {
  const { fields, geometryType, spatialReference, lastEditDate } = layer;
  return {
    currentVersion: 10,
    type: geometryType ? "Feature Layer" : "Table",
    capabilities: "Query",
    fields,
    ...(geometryType && { geometryType, extent: { spatialReference } }),
    ...(lastEditDate !== undefined && { editingInfo: { lastEditDate, dataLastEditDate: lastEditDate } }),
    ...(!layer.legacy && {
      currentVersion: 11.3,
      objectIdField: objectIdField(layer),
      maxRecordCount: pageLimit(layer),
      supportedQueryFormats: "JSON",
      advancedQueryCapabilities: { supportsPagination: true, supportsOrderBy: true },
    }),
    ...layer.metadata,
  };
}
