// The Access tab: explaining access, and changing it with a preview.

import assert from "node:assert/strict";
import { test } from "node:test";
import { entryPath, heading, settles, shows, useApp } from "./support/app.js";
import { CARE, OLGA, PATIENTS, VISITS, WARDS, WORDS, clinic } from "./support/owners.js";
import { confirm, holds, request, taskRow, taskState } from "./support/owners.js";
import { ANA, BEN, NEWCOMER, grant } from "./support/shop.js";
import { SAM, field, pick, press } from "./support/stewards.js";

/** @import { Page } from "playwright-core" */

const app = useApp(clinic);

/** @param {string} id */
const accessTab = (id) => `${entryPath(id)}?tab=access`;

/** @param {Page} page */
const effects = (page) => page.getByRole("region", { name: "Preview" }).locator("li");

test("a viewer sees how they have access, and nobody else's", async (t) => {
  const ana = await app.visitAs(t, ANA, accessTab(WARDS));
  await shows(ana.locator(".way .strong"), "Find it and see its metadata");
  await shows(ana.locator(".way-notes > *"), "Granted", "Through Research", "On care");
  assert.equal(await ana.getByRole("button", { name: "Grant access" }).count(), 0);
  assert.equal(await ana.getByRole("link", { name: "Admin" }).count(), 0);
});

test("granting and revoking show who gains and loses before anything changes", async (t) => {
  await app.catalog.import([grant(`user:${BEN}`, "reader", WARDS)]);
  const olga = await app.visitAs(t, OLGA, accessTab(WARDS));
  await press(olga, "Grant access");
  await pick(olga, "Person or group", "Research");
  await olga.getByText("Nobody gains anything now").waitFor();
  await field(olga, "Role").selectOption({ label: "Reader: read the data" });
  await shows(effects(olga).locator(".after"), "1 person gains the role reader on wards");
  await shows(effects(olga).locator("p"), "Ana Ortiz");
  assert.equal(await holds(app.catalog, ANA, WARDS), false);
  await confirm(olga, "Grant");
  const readers = olga.getByRole("region", { name: "Can read the data" });
  await readers.getByText(/^Granted, until /).waitFor();
  assert.equal(await holds(app.catalog, ANA, WARDS), true);

  await press(olga, "Revoke: Ben Okafor, reader");
  await olga.getByText("Nobody loses anything").waitFor();
  await confirm(olga, "Revoke");
  await press(olga, "Revoke: Research, reader");
  await shows(effects(olga).locator(".before"), "2 people lose the role reader on wards");
  await confirm(olga, "Revoke");
  await readers.getByText("Nobody.").waitFor();
  assert.equal(await holds(app.catalog, ANA, WARDS), false);
});

test("Restricted data cannot be granted without an end", async (t) => {
  const olga = await app.visitAs(t, OLGA, accessTab(PATIENTS));
  await press(olga, "Grant access");
  await field(olga, "Role").selectOption({ label: "Reader: read the data" });
  await shows(field(olga, "Duration").locator("option:checked"), "30 days");
  await shows(field(olga, "Duration").locator("option").last(), "90 days");
});

test("an owner lets stewards decide, and revokes what one of them approved", async (t) => {
  await request(app.catalog, BEN, WARDS);
  const sam = await app.visitAs(t, SAM, "/inbox?kind=access");
  await sam.getByText("None of this kind").waitFor();
  const olga = await app.visitAs(t, OLGA, accessTab(CARE));
  await olga.getByRole("checkbox", { name: "Stewards may decide requests" }).check();
  await olga.getByText("Saved").waitFor();

  await sam.reload();
  await press(sam, "Approve");
  await confirm(sam, "Approve");
  await olga.goto(accessTab(WARDS));
  await olga.getByText("That is set on care.").waitFor();
  await olga.getByText(/^Approved request, until /).waitFor();
  await press(olga, "Revoke: Ben Okafor, reader");
  await confirm(olga, "Revoke");
  assert.equal(await holds(app.catalog, BEN, WARDS), false);
});

test("a finding leads to the grant, and closes once that is revoked", async (t) => {
  await app.catalog.import([grant("group:everyone", "reader", VISITS)]);
  const findings = async () => (await app.catalog.call("GET", "/tasks?tray=pending&kind=finding")).tasks;
  await settles(async () => (await findings()).length, 1);
  const [{ id }] = await findings();
  const olga = await app.visitAs(t, OLGA, "/inbox?kind=finding");
  const row = taskRow(olga, "Everyone can read Confidential data in visits");
  await row.getByRole("link", { name: "See who has access" }).click();
  await olga.getByRole("button", { name: /^Revoke: everyone, reader/i }).click();
  await confirm(olga, "Revoke");
  await settles(findings, []);
  await olga.goto(`/tasks/${id}`);
  await shows(taskState(olga), "Resolved");
});

test("a glossary's owner lets everyone find it, also when making it", async (t) => {
  const findable = "Everyone can find this";
  const olga = await app.visitAs(t, OLGA, `/glossary?in=${WORDS}`);
  await olga.getByRole("checkbox", { name: findable }).check();
  await settles(() => holds(app.catalog, NEWCOMER, WORDS, "viewer"), true);
  await olga.getByRole("link", { name: "Details" }).click();
  await olga.locator(".details").getByRole("checkbox", { name: findable }).uncheck();
  await settles(() => holds(app.catalog, NEWCOMER, WORDS, "viewer"), false);

  const admin = await app.visitAs(t, "admin", "/glossary");
  await press(admin, "New glossary");
  await field(admin, "Name").fill("Billing");
  await field(admin, findable).check();
  await confirm(admin, "Create");
  await shows(heading(admin), "Billing");
  assert.equal(await holds(app.catalog, NEWCOMER, "glossary:billing", "viewer"), true);
});
