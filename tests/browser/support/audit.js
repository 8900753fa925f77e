// What holds for every view: axe finds nothing, and nothing is wider than the window.
// With CAIRN_SCREENSHOTS=FOLDER, a picture of each is kept there.

import { join } from "node:path";
import axe from "axe-core";
import { PHONE } from "./app.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */
/** @typedef {{path: string, ready: string, act?: (page: Page) => Promise<void>}} View */

/** @type {[string, BrowserContextOptions][]} */
export const LOOKS = [
  ["light", { colorScheme: "light", reducedMotion: "reduce" }],
  ["dark", { colorScheme: "dark", reducedMotion: "reduce" }],
  ["on a phone", { viewport: PHONE, reducedMotion: "reduce" }],
];

let pictures = 0;

/** @param {Page} page @param {string} view */
export async function audit(page, view) {
  const folder = process.env.CAIRN_SCREENSHOTS;
  const name = `${process.pid}-${String(++pictures).padStart(3, "0")}${view.replace(/\W+/g, "-")}.png`;
  if (folder) await page.screenshot({ path: join(folder, name) });
  await page.evaluate(axe.source);
  const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run()"));
  const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  if (overflow > 0) found.push(`${overflow} pixels wider than the window`);
  return found.map((fault) => `${view}: ${fault}`);
}

/** @param {Page} page @param {View[]} views */
export async function auditViews(page, views) {
  const faults = [];
  for (const { path, ready, act } of views) {
    await page.goto(path);
    await act?.(page);
    await page.locator(ready).first().waitFor();
    faults.push(...(await audit(page, `${path} (${ready})`)));
  }
  return faults;
}
