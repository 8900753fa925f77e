// What holds for every page: accessibility, phone width and the size of the first load.

import assert from "node:assert/strict";
import { test } from "node:test";
import { entryPath, signIn, useApp } from "./support/app.js";
import { LOOKS, audit, auditViews } from "./support/audit.js";
import { SALES, TERM } from "./support/shop.js";
import { field, press, stewarded } from "./support/stewards.js";

/** @import { View } from "./support/audit.js" */

const FIRST_LOAD_BYTES = 900_000;

/** @type {View[]} */
const VIEWS = [
  { path: "/", ready: ".hit" },
  {
    path: "/",
    ready: "[role=option] mark",
    act: (page) => page.getByRole("combobox").fill("sales"),
  },
  {
    path: "/",
    ready: "#user-menu",
    act: (page) => page.getByRole("button", { name: /^Account/ }).click(),
  },
  { path: "/search?q=sales&filter=type:table", ready: ".hit" },
  { path: "/search?q=nothingatall", ready: ".empty" },
  { path: "/search?q=updatetime>soon", ready: ".fault" },
  {
    path: "/search",
    ready: ".syntax",
    act: (page) => page.getByRole("button", { name: "Syntax" }).click(),
  },
  { path: "/browse?in=bigquery:shop.curated", ready: ".contents" },
  {
    path: "/browse",
    ready: "[role=option]",
    act: (page) => page.locator(".contents a").first().press("Control+k"),
  },
  { path: `${entryPath(SALES)}?column=buyer.email`, ready: ".inspector" },
  { path: `${entryPath(SALES)}?tab=lineage&view=list`, ready: ".hit" },
  { path: entryPath(TERM), ready: ".hit" },
  { path: "/search?q=turnover&select=1", ready: ".definition" },
  {
    path: "/search?q=turnover&select=1",
    ready: ".report",
    act: async (page) => {
      await page.getByRole("checkbox", { name: "Select sales" }).check();
      await press(page, "Edit 1 entry");
      await field(page, "Domain").fill("trade");
      await press(page, "Preview");
    },
  },
  { path: "/glossary", ready: ".hit" },
  { path: "/glossary?letter=N", ready: ".drop", act: (page) => press(page, "Import") },
  { path: "/glossary?letter=B", ready: ".picker", act: (page) => press(page, "New term") },
  { path: "/glossary/suggestions", ready: ".suggestions" },
  { path: `${entryPath(TERM)}?tab=history`, ready: ".change" },
  { path: entryPath(SALES), ready: "textarea", act: (page) => press(page, "Edit description") },
  { path: entryPath(SALES), ready: ".tooltip", act: (page) => page.locator("[data-term]").focus() },
  {
    path: entryPath(SALES),
    ready: ".form-fault",
    act: async (page) => {
      await press(page, "Add aspect");
      await press(page, "Data contract");
      await press(page, "Save");
    },
  },
  { path: "/types", ready: ".hit" },
  { path: "/types?aspect=contract", ready: ".lines" },
  { path: "/types?aspect=contract", ready: ".field-card", act: (page) => press(page, "Edit") },
  { path: "/no/such/page", ready: ".empty" },
];

const app = useApp(stewarded);

for (const [look, options] of LOOKS) {
  test(`axe finds nothing and nothing overflows, ${look}`, async (t) => {
    await app.catalog.import([{ kind: "entry", id: TERM, description: `Takings, ${look}.` }]);
    const page = await app.visit(t, "/sign-in", options);
    await page.getByLabel("Access token").waitFor();
    const faults = await audit(page, "/sign-in");
    await signIn(page, (await app.catalog.token("admin")).token);
    faults.push(...(await auditViews(page, VIEWS)));
    assert.deepEqual(faults, []);
  });
}

test("the first load is within its budget", async (t) => {
  const page = await app.visit(t, "/");
  await page.getByLabel("Access token").waitFor();
  const loads = await page.evaluate(() => {
    const entries = [
      ...performance.getEntriesByType("navigation"),
      ...performance.getEntriesByType("resource"),
    ];
    return /** @type {PerformanceResourceTiming[]} */ (entries).map(({ name, transferSize }) => ({
      name,
      transferSize,
    }));
  });
  assert.ok(loads.some(({ name, transferSize }) => name.endsWith(".wasm") && transferSize > 0));
  const bytes = loads.reduce((sum, { transferSize }) => sum + transferSize, 0);
  t.diagnostic(`first load: ${bytes} bytes`);
  assert.ok(bytes <= FIRST_LOAD_BYTES, `${bytes} bytes`);
});
