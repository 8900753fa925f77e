// Accessibility and phone width of requests, the inbox, the Access tab and reviews.

import assert from "node:assert/strict";
import { describe, before, test } from "node:test";
import { PHONE, entryPath, heading, settles, shows, useApp } from "./support/app.js";
import { LOOKS, auditViews } from "./support/audit.js";
import { CARE, MOVABLE_CLOCK, OLGA, PATIENTS, VISITS, WARDS, WORDS } from "./support/owners.js";
import { clinic, request } from "./support/owners.js";
import { ANA, BEN, NEWCOMER, grant } from "./support/shop.js";
import { field, pick, press } from "./support/stewards.js";

/** @import { Page } from "playwright-core" */
/** @import { View } from "./support/audit.js" */

/** @param {string} name @returns {(page: Page) => Promise<void>} */
const follow = (name) => (page) => page.getByRole("link", { name }).first().click();

/** @param {string} name @returns {(page: Page) => Promise<void>} */
const push = (name) => (page) => page.getByRole("button", { name }).first().click();

/** @type {View[]} */
const OF_A_VIEWER = [
  { path: entryPath(PATIENTS), ready: ".standing" },
  { path: entryPath(PATIENTS), ready: "dialog .handling", act: push("Request access") },
  { path: entryPath(PATIENTS), ready: "dialog .picker", act: push("Propose an edit") },
  { path: entryPath(PATIENTS), ready: "dialog textarea", act: push("Ask a steward") },
  { path: `${entryPath(WARDS)}?tab=access`, ready: ".way" },
  { path: `/glossary?in=${WORDS}`, ready: "dialog .picker", act: push("Propose a term") },
  { path: "/inbox", ready: ".empty" },
  { path: "/inbox?tray=mine", ready: ".hit" },
  { path: "/inbox?tray=mine", ready: ".task-card", act: follow("asks to read wards") },
];

/** @type {View[]} */
const OF_AN_OWNER = [
  { path: "/", ready: ".overdue" },
  { path: "/inbox", ready: "#notifications a", act: push("Notifications") },
  { path: "/inbox?tray=pending", ready: ".hit" },
  { path: "/inbox?kind=access", ready: ".recap", act: push("Approve") },
  {
    path: "/inbox?kind=access",
    ready: ".action-bar",
    act: (page) => page.getByRole("checkbox").first().check(),
  },
  { path: "/inbox", ready: ".matter", act: follow("asks to read care") },
  { path: "/inbox?tray=pending", ready: ".matter", act: follow("proposes an edit") },
  { path: "/inbox?kind=review", ready: ".reader .segmented", act: follow("Confidential") },
  { path: "/inbox?tray=closed", ready: ".signature", act: follow("Restricted") },
  { path: `${entryPath(VISITS)}?tab=access`, ready: ".switch" },
  {
    path: `${entryPath(PATIENTS)}?tab=access`,
    ready: ".effects li",
    act: async (page) => {
      await press(page, "Grant access");
      await pick(page, "Person or group", "Research");
      await field(page, "Role").selectOption({ index: 1 });
      // The catalog's clock is a month ahead of the browser's.
      await page.getByText("Restricted data always has an end").waitFor();
      await field(page, "Duration").selectOption({ label: "90 days" });
    },
  },
  { path: `${entryPath(VISITS)}?tab=access`, ready: ".effects li", act: push("Revoke: Noor") },
  { path: `/glossary?in=${WORDS}`, ready: ".switch" },
];

describe("a clinic with a month of tasks", () => {
  const app = useApp(clinic, MOVABLE_CLOCK);

  before(async () => {
    const { catalog } = app;
    const reviews = async () => (await catalog.call("GET", "/tasks?tray=pending&kind=review")).tasks;
    await catalog.import([
      grant(`user:${NEWCOMER}`, "reader", VISITS),
      grant("group:research", "reader", VISITS),
      grant(`user:${NEWCOMER}`, "writer", PATIENTS),
    ]);
    await settles(async () => (await reviews()).length, 2);
    const { id } = (await reviews()).find((/** @type {any} */ task) => /Restricted/.test(task.title));
    const [reader] = (await catalog.call("GET", `/reviews/${id}`)).readers;
    const verdicts = { [reader.id]: "revoke" };
    await catalog.postAs(OLGA, `/reviews/${id}`, { verdicts, sign: true, note: "Noor has moved." });
    await catalog.restart({ CAIRN_DEMO_DAYS: "31" });

    await catalog.postAs(OLGA, `/access-requests/${await request(catalog, ANA, WARDS)}/approve`, {});
    await request(catalog, BEN, CARE, "For the readmission study, which the board asked for in March.");
    await request(catalog, BEN, WARDS, "x".repeat(300));
    await catalog.postAs(ANA, "/tasks", { on: VISITS, text: "Are cancelled visits in here?" });
    const was = "One row for each patient.";
    const edits = [{ id: PATIENTS, field: "description", was, value: "One row for each person." }];
    await catalog.postAs(ANA, "/tasks", { on: PATIENTS, text: "Clearer.", proposal: { edits } });
  });

  /** @type {typeof LOOKS} */
  const looks = [...LOOKS, ["dark on a phone", { viewport: PHONE, colorScheme: "dark" }]];
  for (const [look, options] of looks) {
    test(`axe finds nothing and nothing overflows, ${look}`, async (t) => {
      const viewer = await auditViews(await app.visitAs(t, ANA, "/", options), OF_A_VIEWER);
      const owner = await auditViews(await app.visitAs(t, OLGA, "/", options), OF_AN_OWNER);
      assert.deepEqual([...viewer, ...owner], []);
    });
  }

  test("a phone shows the inbox's count, and reaches every section", async (t) => {
    const page = await app.visitAs(t, "admin", "/", { viewport: PHONE });
    const main = page.getByRole("navigation", { name: "Main" });
    await shows(main.getByRole("link").locator(".truncate"), "Search", "Browse", "Inbox");
    await press(page, "More pages");
    const others = page.locator("#more-pages").getByRole("link");
    await shows(others, "Home", "Glossary", "Marketplace", "Types", "Sources", "Admin");
    await others.nth(1).click();
    await shows(heading(page), "Glossary");
    await shows(others);

    const olga = await app.visitAs(t, OLGA, "/", { viewport: PHONE });
    await olga.locator(".sections .tally").waitFor();
    assert.ok(await olga.locator(".sections").evaluate((bar) => bar.scrollWidth <= bar.clientWidth));
  });
});
