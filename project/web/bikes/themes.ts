// What the map's colours and words stand for.

export interface Look {
  readonly label: string;
  readonly colour: string;
}

export const THEMES = {
  crashes: { label: "Bike crashes", colour: "#c9302c", isOn: true },
  thefts: { label: "Thefts", colour: "#7b3fa0", isOn: true },
  parking: { label: "Bike parking", colour: "#1769aa", isOn: true },
  bikeways: { label: "Bikeways", colour: "#1b8a5a", isOn: true },
  stops: { label: "Shops and stops", colour: "#8a5a00", isOn: false },
  "crash-hotspots": { label: "Crash hotspots", colour: "#f0803c", isOn: false },
  "theft-hotspots": { label: "Theft hotspots", colour: "#b58ad1", isOn: false },
} as const;

export type Theme = keyof typeof THEMES;

export const THEME_NAMES = Object.keys(THEMES) as Theme[];

export const QUALITIES: Readonly<Record<string, Look & { readonly width: number }>> = {
  trail: { label: "Off-street trail", colour: "#0b5d3b", width: 4 },
  protected: { label: "Protected lane", colour: "#1b8a5a", width: 4 },
  greenway: { label: "Greenway", colour: "#1fa9a0", width: 3 },
  buffered: { label: "Buffered lane", colour: "#5cb85c", width: 3 },
  painted: { label: "Painted lane", colour: "#a2c33c", width: 2 },
  shared: { label: "Shared lane", colour: "#c9b458", width: 2 },
};

export const SEVERITIES: Readonly<Record<string, Look>> = {
  fatal: { label: "Fatal", colour: "#2b0a0a" },
  serious: { label: "Serious injury", colour: "#8f1713" },
  minor: { label: "Minor injury", colour: "#e04a3f" },
  none: { label: "No injury", colour: "#f2a49b" },
};

export const ROUTES = {
  safer: { label: "Safer route", colour: "#ff8a00" },
  shortest: { label: "Shortest route", colour: "#1b2430" },
} as const;

export function formatMiles(metres: number): string {
  return `${(metres / 1609.344).toLocaleString("en-US", { minimumFractionDigits: 1, maximumFractionDigits: 1 })} mi`;
}
