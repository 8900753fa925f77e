// Accessibility and phone width of the admin's pages, the marketplace and a product's page.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { entryPath, useApp } from "./support/app.js";
import { LOOKS, auditViews } from "./support/audit.js";
import { OLGA, VISITS, WARDS, clinic } from "./support/owners.js";
import { NEWCOMER, grant } from "./support/shop.js";

/** @import { Page } from "playwright-core" */
/** @import { View } from "./support/audit.js" */

const PRODUCT = "product:bed_planning";

/** @param {string} name @returns {(page: Page) => Promise<void>} */
const push = (name) => (page) => page.getByRole("button", { name }).first().click();

/** @type {View[]} */
const OF_AN_ADMIN = [
  { path: "/admin/users", ready: ".records" },
  { path: "/admin/users", ready: "dialog .records", act: push("Manage Olga") },
  { path: "/admin/groups", ready: ".records" },
  { path: "/admin/groups?group=research", ready: ".records" },
  { path: "/admin/grants", ready: ".records" },
  { path: "/admin/tokens", ready: ".records" },
  { path: "/admin/audit", ready: ".records" },
  { path: "/admin/data-access", ready: ".empty" },
  { path: "/admin/webhooks", ready: "dialog .picker", act: push("New webhook") },
  { path: entryPath(PRODUCT), ready: ".product-status" },
  { path: "/marketplace", ready: "dialog .drop", act: push("Import a contract") },
];

/** @type {View[]} */
const OF_A_NEWCOMER = [
  { path: "/tokens", ready: ".records" },
  { path: "/marketplace", ready: ".listing" },
  { path: entryPath(PRODUCT), ready: ".access-group" },
  { path: entryPath(PRODUCT), ready: "dialog textarea", act: push("Request access: Readers") },
];

describe("a clinic with a product", () => {
  const app = useApp(clinic);

  before(async () => {
    const description = "Wards and visits, for those who plan beds.";
    await app.catalog.postAs(OLGA, "/products", { name: "Bed planning", description, domain: "care" });
    await app.catalog.import([
      {
        kind: "product",
        id: PRODUCT,
        published: true,
        freshness_hours: 24,
        terms_of_use: "Report **totals**, never a patient.",
        access_groups: [{ name: "Readers", role: "reader" }],
      },
      grant("group:everyone", "viewer", PRODUCT),
    ]);
    await app.catalog.postAs(OLGA, `/products/${PRODUCT}/bundle`, { add: [WARDS, VISITS] });
  });

  for (const [look, options] of LOOKS) {
    test(`axe finds nothing and nothing overflows, ${look}`, async (t) => {
      const admin = await auditViews(await app.visitAs(t, "admin", "/", options), OF_AN_ADMIN);
      const other = await auditViews(await app.visitAs(t, NEWCOMER, "/", options), OF_A_NEWCOMER);
      assert.deepEqual([...admin, ...other], []);
    });
  }
});
