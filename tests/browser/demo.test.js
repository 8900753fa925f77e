// The demo company, as each of its one-click accounts finds it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, entryPath, heading, hitNames, searchBox, settles, shows, useCatalog } from "./support/app.js";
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

test("a table's Renew leads to the subscription that opens it", async (t) => {
  const page = await app.visitAs(t, "maya@alderfinch.example", entryPath("bigquery:alder.gold.daily_sales"));
  await page.getByRole("link", { name: "Renew" }).click();
  await shows(heading(page), "Daily trading");
});

test("a runner crawls the stores' files, and the analyst finds them with their new column", async (t) => {
  const page = await app.visitAs(t, "tomas@alderfinch.example", "/search");
  const path = `/api/v1/entries/${encodeURIComponent("files:store-files.shelf_audits")}`;
  await settles(() => page.evaluate(async (it) => (await (await fetch(it)).text()).includes("display_score"), path), true);
  await searchBox(page).fill("energy readings");
  await hitNames(page).first().getByText("energy_readings").waitFor();
});

test("on a phone, a link to a tab shows that tab", async (t) => {
  const path = `${entryPath("bigquery:alder.gold.product_margin")}?tab=access`;
  const page = await app.visitAs(t, "priya@alderfinch.example", path, { viewport: PHONE });
  const tabs = page.getByRole("navigation", { name: "Sections of this entry" });
  await settles(async () => ((await tabs.boundingBox())?.y ?? Infinity) < 0.6 * PHONE.height, true);
});
