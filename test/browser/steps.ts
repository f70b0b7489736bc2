// User actions in the console, shared by the browser tests.
import type { Locator, Page } from "playwright-core";
import type { Stack } from "../support/stack.ts";
import { clickButton, useBrowser } from "./browser.ts";

export const TEST_TIMEOUT_MS = 120_000;

/** Returns a function that opens `path` in a new page, signed in as the person called `name`. */
export function useSignIn(stack: Stack) {
  const openPage = useBrowser();
  return async (name: string, path = "/") => {
    await stack.waitForIdle();
    const page = await openPage();
    await page.goto(stack.url + path);
    await clickButton(page, name);
    await page.getByRole("link", { name: "New request" }).waitFor();
    return page;
  };
}

/** Clicks the button or link labelled `name`, and waits for the next page to load. */
export async function clickAndWait(page: Page, name: string) {
  const roleOptions = { name, exact: true };
  const control = page.getByRole("button", roleOptions).or(page.getByRole("link", roleOptions));
  await Promise.all([page.waitForEvent("load"), control.first().click()]);
}

export const waitForText = (scope: Page | Locator, text: string | RegExp) =>
  scope.getByText(text).first().waitFor();

export const locateLine = (page: Page, lineNumber: number) =>
  page.getByRole("group", { name: `Line ${lineNumber}` });
