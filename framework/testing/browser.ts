import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { cleanUpAfterFile, cleanUpLater } from "./cleanup.ts";

const LOOPBACK = "127.0.0.1";

const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

const FLAGS = [
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // Also stops what is not a page's request.
  `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${LOOPBACK}`,
  // WebGL without a graphics card.
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
];

/** With `CI` set, a missing browser fails the tests instead of skipping them. */
export const hasBrowser = CHROMIUM !== undefined || Boolean(process.env.CI);

export const DESKTOP: BrowserContextOptions = { viewport: { width: 1280, height: 800 } };
export const PHONE: BrowserContextOptions = { viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true };

export interface TestPage {
  readonly page: Page;
  /** Uncaught errors, and requests to other machines, which were stopped. */
  readonly problems: readonly string[];
}

let browser: Promise<Browser> | undefined;

async function launch(): Promise<Browser> {
  if (CHROMIUM === undefined) throw new Error("These tests need chromium on PATH.");
  const launched = await chromium.launch({ executablePath: CHROMIUM, args: FLAGS });
  cleanUpAfterFile(() => {
    browser = undefined;
    return launched.close();
  });
  return launched;
}

/** A blank page in headless Chromium that can reach only this machine. */
export async function openPage(device: BrowserContextOptions = DESKTOP): Promise<TestPage> {
  const context = await (await (browser ??= launch())).newContext({ reducedMotion: "reduce", ...device });
  cleanUpLater(() => context.close());
  const problems: string[] = [];
  await context.route(
    (url) => url.hostname !== LOOPBACK,
    (route) => {
      problems.push(`requested ${route.request().url()}`);
      return route.abort();
    },
  );
  const page = await context.newPage();
  page.on("pageerror", (error) => problems.push(error.message));
  return { page, problems };
}

/** The least WCAG contrast ratio between any text of the page and the nearest background behind it. */
export function lowestContrast(page: Page): Promise<number> {
  return page.evaluate(`(() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
    const behind = (node) => {
      const colour = node ? channels(getComputedStyle(node).backgroundColor) : [255, 255, 255];
      return colour[3] === 0 ? behind(node.parentElement) : colour;
    };
    const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
    return Math.min(...[...document.body.querySelectorAll("*")].filter(hasText).map((node) => {
      const ratio = luminance(channels(getComputedStyle(node).color)) / luminance(behind(node));
      return Math.max(ratio, 1 / ratio);
    }));
  })()`);
}
