const SPECIAL = /[\\\t\n\r]/;
const EVERY_SPECIAL = new RegExp(SPECIAL, "g");
const ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };

/** One value in COPY's text format. */
export function copyValue(value: string | null | undefined): string {
  if (value === null || value === undefined) return "\\N";
  return SPECIAL.test(value) ? value.replace(EVERY_SPECIAL, (special) => ESCAPES[special] ?? special) : value;
}

/** One row in COPY's text format, with its line end. Join many into each chunk given to `copyFrom`. */
export function copyRow(values: readonly (string | null | undefined)[]): string {
  let line = "";
  for (let index = 0; index < values.length; index++) line += (index === 0 ? "" : "\t") + copyValue(values[index]);
  return `${line}\n`;
}
