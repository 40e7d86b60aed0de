import { byId, element } from "./dom.ts";

/** Adds a line to `#notices`, which screen readers announce. Gives it back, for removing. */
export function showNotice(kind: "sample" | "error", title: string, text: string): HTMLElement {
  const notice = element("p", { class: `notice ${kind}` }, element("strong", {}, title), ` ${text}`);
  byId("notices").append(notice);
  return notice;
}

export function showSampleNotice(place: string): void {
  showNotice("sample", "Sample data.", `Everything on this page is generated, and says nothing about ${place}.`);
  document.title = `${document.title} (sample data)`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An export of this site, by its path from the page. */
export async function loadJson<Data>(path: string): Promise<Data> {
  try {
    const response = await fetch(path);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return (await response.json()) as Data;
  } catch (cause) {
    throw new Error(`${path} could not be read (${messageOf(cause)}).`, { cause });
  }
}

/** Runs a page's code. A failure shows on the page, and `main` is busy until then. */
export function startPage(start: () => Promise<void>): void {
  void start()
    .catch((error: unknown) => showNotice("error", "This page did not load.", messageOf(error)))
    .finally(() => byId("main").removeAttribute("aria-busy"));
}
