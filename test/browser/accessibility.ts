import { join } from "node:path";
import { expect } from "@jest/globals";
import axe from "axe-core";
import type { Page } from "playwright-core";

const VIEWPORTS = { phone: { width: 360, height: 740 }, desktop: { width: 1240, height: 700 } };

/** Asserts that axe finds no violation and the page has no horizontal overflow in each viewport. */
export async function expectUsable(page: Page, name: string) {
  await page.evaluate(axe.source);
  for (const [device, viewport] of Object.entries(VIEWPORTS)) {
    await page.setViewportSize(viewport);
    if (process.env.SCREENSHOTS) {
      const path = join(process.env.SCREENSHOTS, `${name}-${device}.png`);
      await page.screenshot({ path, fullPage: true });
    }
    // Preloading would fetch the style sheet, which the page's Content Security Policy forbids.
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
    const problems = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    const width = await page.evaluate("document.documentElement.scrollWidth");
    expect({ name, problems, width }).toEqual({ name, problems: [], width: viewport.width });
  }
}
