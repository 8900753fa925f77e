// The demo company, as each of its one-click accounts finds it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { hitNames, searchBox, useCatalog } from "./support/app.js";
import { auditViews } from "./support/audit.js";
import { Catalog } from "./support/catalog.js";

const app = useCatalog(Catalog.demo);

for (const [account, waiting] of [
  ["Business user", "/inbox?tray=mine"],
  ["Analyst", "/inbox?tray=mine"],
  ["Owner", "/inbox"],
  ["Steward", "/inbox"],
  ["Admin", "/inbox?tray=pending"],
]) {
  test(`the demo's ${account.toLowerCase()} finds a table, and has tasks`, async (t) => {
    const page = await app.visit(t, "/");
    await page.getByRole("button").filter({ has: page.getByText(account, { exact: true }) }).click();
    await page.getByRole("navigation", { name: "Main" }).waitFor();
    await page.goto("/search");
    await searchBox(page).fill("daily_sales");
    await hitNames(page).first().getByText("daily_sales").waitFor();
    assert.deepEqual(await auditViews(page, [{ path: waiting, ready: ".hit" }]), []);
  });
}
