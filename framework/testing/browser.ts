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
  cleanUpAfterFile(() => launched.close());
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
