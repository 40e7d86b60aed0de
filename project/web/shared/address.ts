// What the reader has chosen is kept in the page's address, so that a link or a reload shows the same.

export function readSetting(name: string): string | undefined {
  return new URLSearchParams(location.search).get(name) ?? undefined;
}

/** An empty value takes the setting out. */
export function writeSetting(name: string, value: string): void {
  const url = new URL(location.href);
  if (value === "") url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}
