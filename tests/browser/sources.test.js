// A source from its runner's first word to its removal. Each test goes on from the one before.

import assert from "node:assert/strict";
import { test } from "node:test";
import { entryPath, heading, settles, shows, useApp } from "./support/app.js";
import { LOOKS, audit, auditViews } from "./support/audit.js";
import { confirm, holds } from "./support/owners.js";
import { DATABASE, ORDERS, Runner, TABLES, shopDatabase } from "./support/runner.js";
import { ANA, BEN, people } from "./support/shop.js";
import { field, pick, press } from "./support/stewards.js";

/** @import { Page } from "playwright-core" */

const SHOP = "/sources/shop";
const app = useApp(people);
/** @type {Runner} */
let runner;

/** @param {Page} page */
const state = (page) => page.locator(".crawl-head .badge");
/** @param {Page} page */
const subjects = (page) => page.locator(".crawl-lines .column-path");
const entryCount = async () => (await app.catalog.call("GET", SHOP)).entries;

test("a newcomer adds a runner, and sets its source up", async (t) => {
  const admin = await app.visitAs(t, "admin", "/sources");
  await admin.getByText("cairn ingest postgres://").waitFor();
  assert.deepEqual(await audit(admin, "no sources"), []);
  await press(admin, "Add runner");
  await field(admin, "Name").fill("office");
  await admin.keyboard.press("Enter");
  runner = new Runner(app.catalog, await admin.locator(".secret code").innerText());
  await runner.declare();
  await runner.crawl(shopDatabase());

  await admin.reload();
  await admin.getByText("Waits to be set up").waitFor();
  await admin.getByRole("link", { name: "shop", exact: true }).click();
  await press(admin, "Set it up");
  assert.ok(await field(admin, DATABASE).isChecked());
  await field(admin, "Everyone who can sign in").check();
  await pick(admin, "Who owns them", "Ben");
  assert.deepEqual(await audit(admin, "set-up"), []);
  await confirm(admin, "Save");
  await shows(state(admin), "Queued");
  await runner.crawl(shopDatabase());
  await shows(state(admin), "Done");
  await admin.getByRole("link", { name: ORDERS, exact: true }).waitFor();
  assert.ok(await holds(app.catalog, ANA, ORDERS, "viewer"));
  assert.ok(await holds(app.catalog, BEN, ORDERS, "owner"));
});

test("Run now is followed to its end, held, confirmed and undone", async (t) => {
  const admin = await app.visitAs(t, "admin", SHOP);
  await press(admin, "Run now");
  await shows(state(admin), "Queued");
  await runner.crawl(shopDatabase(["customers"]));
  await shows(state(admin), "Held");
  await shows(admin.locator(":focus"), "Run now");
  const gone = TABLES.slice(1).map((name) => `${DATABASE}.sales.${name}`);
  await settles(async () => (await subjects(admin).allTextContents()).toSorted(), gone);
  assert.deepEqual(await audit(admin, "held"), []);

  await press(admin, "Confirm");
  await confirm(admin, "Retire");
  await shows(state(admin), "Done");
  assert.equal(await entryCount(), 4);
  await press(admin, "Undo");
  await admin.getByText(/brings back the 4 entries.*unless you pause/).waitFor();
  await confirm(admin, "Undo");
  await shows(state(admin), "Undone");
  assert.equal(await entryCount(), 8);
  await press(admin, "Pause");
  await admin.getByText("Paused", { exact: true }).waitFor();
  await press(admin, "Resume");
  await admin.getByText(/^In \d+ minutes$/).waitFor();
});

test("a preview's filter is in the address, and a page that is left asks no more", async (t) => {
  const admin = await app.visitAs(t, "admin", SHOP);
  await admin.clock.install();
  await admin.reload();
  await press(admin, "Preview");
  await shows(state(admin), "Queued");
  const preview = admin.url();
  await admin.getByRole("link", { name: "Types" }).click();
  await shows(heading(admin), "Types");
  /** @type {string[]} */
  const asked = [];
  admin.on("request", (request) => asked.push(request.url()));
  const notifications = admin.waitForResponse("**/notifications");
  await admin.clock.runFor(40_000);
  await notifications;
  assert.ok(!asked.some((url) => /sources|crawls/.test(url)), asked.join());

  const problem = { place: "sales.audit", cause: "permission denied for table audit" };
  await runner.crawl(shopDatabase([...TABLES, "coupons"]), [problem]);
  await admin.goto(preview);
  await admin.getByRole("link", { name: "To add 1" }).click();
  await admin.reload();
  await shows(subjects(admin), `${DATABASE}.sales.coupons`);
  assert.equal(await admin.locator(".crawl-lines a").count(), 0);
});

test("a viewer sees when it was confirmed and its details, but no SQL and no users", async (t) => {
  const ana = await app.visitAs(t, ANA, entryPath(ORDERS));
  await ana.getByRole("img", { name: "References sales.customers.id" }).waitFor();
  await ana.getByText("1 of 2 tests failed").waitFor();
  await ana.getByRole("link", { name: /^Confirmed by shop/ }).click();
  const details = await ana.locator(".origin").innerText();
  assert.match(details, /Rows, estimated\s+5,204,118,330[^]*<b>Loaded nightly[^]*1,840 queries/);
  assert.doesNotMatch(details, /staging\.orders|ben@example/);
  await ana.getByRole("link", { name: "Open in PostgreSQL" }).waitFor();
  await ana.getByRole("link", { name: "History" }).click();
  await ana.getByText("A crawl by the runner office").waitFor();

  await ana.goto(`${entryPath(`${DATABASE}.sales`)}?tab=source`);
  await ana.locator(".origin").waitFor();
  assert.equal(await ana.locator(".origin a").count(), 0);
  await ana.goto("/sources");
  await ana.getByText("Nothing at this address").waitFor();
  assert.equal(await ana.getByRole("link", { name: "Sources" }).count(), 0);
});

for (const [look, options] of LOOKS) {
  test(`axe finds nothing and nothing overflows, ${look}`, async (t) => {
    const faults = await auditViews(await app.visitAs(t, "admin", "/", options), [
      { path: "/sources", ready: ".source-list" },
      { path: SHOP, ready: ".crawl-lines" },
      { path: `${entryPath(ORDERS)}?tab=source`, ready: ".origin pre" },
    ]);
    assert.deepEqual(faults, []);
  });
}

test("without its runner a source says how to crawl it, and can be removed", async (t) => {
  const admin = await app.visitAs(t, "admin", "/sources");
  await press(admin, "Remove office");
  await confirm(admin, "Remove");
  await admin.getByRole("link", { name: "shop", exact: true }).click();
  await admin.getByText("cairn ingest postgres://db.example.com:5432/shop --name shop").waitFor();
  assert.equal(await admin.getByRole("button", { name: "Run now" }).count(), 0);
  await press(admin, "Remove this source");
  await confirm(admin, "Remove");
  await admin.getByText("No sources yet").waitFor();
});
