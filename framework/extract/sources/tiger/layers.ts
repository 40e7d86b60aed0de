export type Scope = "us" | "state" | "county";

/** One layer in one vintage. */
export interface Series {
  readonly vintage: number;
  /** What one file covers. */
  readonly scope: Scope;
  /** Below the base URL, with a final slash. */
  readonly folder: string;
  /** A file's name is `prefix`, the FIPS code or `us`, and `suffix`. */
  readonly prefix: string;
  readonly suffix: string;
}

const SCOPES = {
  state: "us",
  county: "us",
  zcta: "us",
  cbsa: "us",
  csa: "us",
  aiannh: "us",
  primaryroads: "us",
  rails: "us",
  coastline: "us",
  tract: "state",
  bg: "state",
  tabblock: "state",
  place: "state",
  cousub: "state",
  sldu: "state",
  sldl: "state",
  unsd: "state",
  elsd: "state",
  scsd: "state",
  prisecroads: "state",
  arealm: "state",
  pointlm: "state",
  roads: "county",
  edges: "county",
  faces: "county",
  areawater: "county",
  linearwater: "county",
  addr: "county",
  addrfeat: "county",
  featnames: "county",
} as const satisfies Record<string, Scope>;

export type Layer = keyof typeof SCOPES;

export const LAYERS = Object.keys(SCOPES) as [Layer, ...Layer[]];

/** The layers whose 2000 and 2010 files carry their decade in folder and name. */
const DECENNIAL = new Set<Layer>([
  "state",
  "county",
  "zcta",
  "cbsa",
  "csa",
  "aiannh",
  "tract",
  "bg",
  "tabblock",
  "place",
  "cousub",
  "sldu",
  "sldl",
  "unsd",
  "elsd",
  "scsd",
]);

/** `resolution` selects the generalised cartographic boundary files. */
export function seriesOf(layer: Layer, vintage: number, resolution: string | undefined): Series {
  const common = { vintage, scope: SCOPES[layer] };
  const name = nameOf(layer, vintage);
  if (resolution !== undefined) {
    return { ...common, folder: `GENZ${vintage}/shp/`, prefix: `cb_${vintage}_`, suffix: `_${name}_${resolution}.zip` };
  }
  // Until 2020 the folders of these two lack the decade that their files carry.
  const base = layer === "zcta" ? "zcta5" : layer;
  const folder = `TIGER${Math.max(vintage, 2010)}/${(vintage >= 2020 ? name : base).toUpperCase()}/`;
  if (vintage > 2010 || (vintage === 2010 && !DECENNIAL.has(layer))) {
    return { ...common, folder, prefix: `tl_${vintage}_`, suffix: `_${name}.zip` };
  }
  return {
    ...common,
    folder: `${folder}${vintage}/`,
    prefix: "tl_2010_",
    suffix: `_${base}${String(vintage).slice(2)}.zip`,
  };
}

function nameOf(layer: Layer, vintage: number): string {
  const decade = vintage >= 2020 ? "20" : "10";
  if (layer === "zcta") return `zcta5${decade}`;
  return layer === "tabblock" && vintage >= 2014 ? `tabblock${decade}` : layer;
}
