import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll } from "@jest/globals";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

const executablePath =
  process.env.CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) =>
      ["chromium", "chromium-browser", "google-chrome"].map((name) => join(directory, name)),
    )
    .find((path) => existsSync(path));

/** Launches Chromium for the suite, and returns a function that opens a page with its own cookies. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    if (!executablePath) throw new Error("Install Chromium, or set CHROMIUM to its path.");
    browser = await chromium.launch({
      executablePath,
      args: ["--disable-quic", "--disable-background-networking"],
    });
  }, 60_000);
  afterAll(() => browser?.close());
  return (options?: BrowserContextOptions) => browser.newPage(options);
}

/** Clicks the button labelled `name`, such as a person on the local runtime's sign-in page. */
export const clickButton = (page: Page, name: string) => page.getByRole("button", { name }).click();
