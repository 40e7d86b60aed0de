/** EPSG's code and name for a parameter, and what it measures. */
type Parameter = readonly [code: number, name: string, measure: "angle" | "length" | "scale"];

/** EPSG's method, with its parameters under their names in WKT 1. */
interface Method {
  readonly code: number;
  readonly name: string;
  readonly parameters: Readonly<Record<string, Parameter>>;
}

const LATITUDE: Parameter = [8801, "Latitude of natural origin", "angle"];
const LONGITUDE: Parameter = [8802, "Longitude of natural origin", "angle"];
const PARALLEL: Parameter = [8823, "Latitude of 1st standard parallel", "angle"];
const FALSE_LATITUDE: Parameter = [8821, "Latitude of false origin", "angle"];
const FALSE_LONGITUDE: Parameter = [8822, "Longitude of false origin", "angle"];

const OFFSETS = {
  false_easting: [8806, "False easting", "length"],
  false_northing: [8807, "False northing", "length"],
} as const;
const ORIGIN = { latitude_of_origin: LATITUDE, central_meridian: LONGITUDE, ...OFFSETS };
const CENTER = { latitude_of_center: LATITUDE, longitude_of_center: LONGITUDE, ...OFFSETS };
const SCALED = { ...ORIGIN, scale_factor: [8805, "Scale factor at natural origin", "scale"] } as const;
const CYLINDER = { standard_parallel_1: PARALLEL, central_meridian: LONGITUDE, ...OFFSETS };
const CONE = {
  standard_parallel_1: PARALLEL,
  standard_parallel_2: [8824, "Latitude of 2nd standard parallel", "angle"],
  false_easting: [8826, "Easting at false origin", "length"],
  false_northing: [8827, "Northing at false origin", "length"],
} as const;
const OBLIQUE = {
  latitude_of_center: [8811, "Latitude of projection centre", "angle"],
  longitude_of_center: [8812, "Longitude of projection centre", "angle"],
  azimuth: [8813, "Azimuth of initial line", "angle"],
  rectified_grid_angle: [8814, "Angle from Rectified to Skew Grid", "angle"],
  scale_factor: [8815, "Scale factor on initial line", "scale"],
} as const;

function method(wktName: string, code: number, name: string, parameters: Method["parameters"]): [string, Method] {
  return [wktName, { code, name, parameters }];
}

export const METHODS: ReadonlyMap<string, Method> = new Map([
  method("Transverse_Mercator", 9807, "Transverse Mercator", SCALED),
  method("Transverse_Mercator_South_Orientated", 9808, "Transverse Mercator (South Orientated)", SCALED),
  method("Lambert_Conformal_Conic_1SP", 9801, "Lambert Conic Conformal (1SP)", SCALED),
  method("Lambert_Conformal_Conic_2SP", 9802, "Lambert Conic Conformal (2SP)", {
    latitude_of_origin: FALSE_LATITUDE,
    central_meridian: FALSE_LONGITUDE,
    ...CONE,
  }),
  method("Albers_Conic_Equal_Area", 9822, "Albers Equal Area", {
    latitude_of_center: FALSE_LATITUDE,
    longitude_of_center: FALSE_LONGITUDE,
    ...CONE,
  }),
  method("Web_Mercator_1SP", 1024, "Popular Visualisation Pseudo Mercator", ORIGIN),
  method("Mercator_1SP", 9804, "Mercator (variant A)", SCALED),
  method("Mercator_2SP", 9805, "Mercator (variant B)", CYLINDER),
  method("Cylindrical_Equal_Area", 9835, "Lambert Cylindrical Equal Area", CYLINDER),
  method("Lambert_Azimuthal_Equal_Area", 9820, "Lambert Azimuthal Equal Area", CENTER),
  method("Oblique_Stereographic", 9809, "Oblique Stereographic", SCALED),
  method("Polar_Stereographic", 9810, "Polar Stereographic (variant A)", SCALED),
  method("Polar_Stereographic_B", 9829, "Polar Stereographic (variant B)", {
    latitude_of_origin: [8832, "Latitude of standard parallel", "angle"],
    central_meridian: [8833, "Longitude of origin", "angle"],
    ...OFFSETS,
  }),
  method("Cassini_Soldner", 9806, "Cassini-Soldner", ORIGIN),
  method("Polyconic", 9818, "American Polyconic", ORIGIN),
  method("New_Zealand_Map_Grid", 9811, "New Zealand Map Grid", ORIGIN),
  method("Hotine_Oblique_Mercator", 9812, "Hotine Oblique Mercator (variant A)", { ...OBLIQUE, ...OFFSETS }),
  method("Hotine_Oblique_Mercator_Azimuth_Center", 9815, "Hotine Oblique Mercator (variant B)", {
    ...OBLIQUE,
    false_easting: [8816, "Easting at projection centre", "length"],
    false_northing: [8817, "Northing at projection centre", "length"],
  }),
]);
