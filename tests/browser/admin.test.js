// An admin's day: people, groups, tokens, view as, logs and webhooks.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { entryPath, heading, settles, shows, useApp } from "./support/app.js";
import { CARE, OLGA, PATIENTS, WARDS, clinic, confirm, holds } from "./support/owners.js";
import { BEN, NEWCOMER } from "./support/shop.js";
import { field, pick, press } from "./support/stewards.js";

/** @import { AddressInfo } from "node:net" */
/** @import { Page } from "playwright-core" */

const app = useApp(clinic);

/** Reads what is shown only once, and closes its dialog. @param {Page} page */
async function takeSecret(page) {
  const secret = await page.locator(".secret code").innerText();
  await confirm(page, "Done");
  return secret;
}

/** @param {Page} page @param {string} name */
const pressInDialog = (page, name) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

test("only an admin has the admin pages", async (t) => {
  const olga = await app.visitAs(t, OLGA, "/admin/users");
  await olga.locator(".empty").waitFor();
  assert.equal(await olga.getByRole("navigation", { name: "Admin pages" }).count(), 0);
});

test("an invited person signs in once by their link, and is out once disabled", async (t) => {
  const admin = await app.visitAs(t, "admin", "/admin/users");
  await press(admin, "Invite");
  await field(admin, "E-mail address").fill("ida@example.com");
  await field(admin, "Name").fill("Ida Berg");
  await pressInDialog(admin, "Invite");
  const link = await takeSecret(admin);

  const ida = await app.visit(t, link);
  await ida.getByRole("button", { name: "Account: Ida Berg" }).waitFor();
  await (await app.visit(t, link)).getByText("has been used or has expired").waitFor();

  await press(admin, "Manage Ida Berg");
  await pressInDialog(admin, "Disable");
  await admin.getByText("Every session and token of theirs ends").waitFor();
  await confirm(admin, "Disable");
  await ida.reload();
  await shows(heading(ida), "Sign in to your data catalog");
});

test("a new group's member gets what the group is granted, until it is revoked", async (t) => {
  const admin = await app.visitAs(t, "admin", "/admin/groups");
  await press(admin, "New group");
  await field(admin, "Id").fill("nurses");
  await field(admin, "Name").fill("Nurses");
  await confirm(admin, "Create");
  await press(admin, "Add member");
  await pick(admin, "Person or group", "Noor");
  await confirm(admin, "Add");
  await app.catalog.import([
    { kind: "grant", principal: "group:nurses", role: "reader", on: WARDS },
  ]);
  assert.equal(await holds(app.catalog, NEWCOMER, WARDS), true);

  await admin.getByRole("link", { name: "Its grants" }).click();
  await admin.getByRole("button", { name: /^Revoke reader on .* from Nurses/ }).click();
  await confirm(admin, "Revoke");
  assert.equal(await holds(app.catalog, NEWCOMER, WARDS), false);
});

test("a user's own token works until they revoke it", async (t) => {
  const ben = await app.visitAs(t, BEN, "/tokens");
  await press(ben, "New token");
  await field(ben, "What it is for").fill("Notebook");
  await pressInDialog(ben, "Make the token");
  const token = await takeSecret(ben);
  const search = () => app.catalog.call("GET", "/search?q=wards", undefined, token);
  assert.equal((await search()).total, 1);
  await press(ben, "Revoke Notebook");
  await confirm(ben, "Revoke");
  await assert.rejects(search, /401/);
});

test("viewing as a user shows their catalog, and is logged", async (t) => {
  const admin = await app.visitAs(t, "admin", "/admin/users");
  await press(admin, "View as Noor Haddad");
  await admin.getByText("You see the catalog as Noor Haddad").waitFor();
  await admin.goto(entryPath(PATIENTS));
  await admin.locator(".empty").waitFor();
  await press(admin, "Back to my view");
  await shows(heading(admin), "patients");

  await admin.goto("/admin/audit");
  await admin.getByLabel("Action").fill("view_as");
  await shows(admin.locator(".records .badge"), "view_as.end", "view_as.start");
  const download = admin.waitForEvent("download");
  await admin.getByRole("link", { name: "Export CSV" }).click();
  const csv = await readFile(await (await download).path(), "utf8");
  assert.equal(csv.trim().split("\n").length, 3);
});

test("retention is refused under 30 days, and kept above", async (t) => {
  const admin = await app.visitAs(t, "admin", "/admin/data-access");
  await press(admin, "Retention");
  await field(admin, "Data access log, in days").fill("7");
  await pressInDialog(admin, "Save");
  await admin.getByText(/30 to 36,?500 days/).waitFor();
  await field(admin, "Data access log, in days").fill("400");
  await confirm(admin, "Save");
  assert.equal((await app.catalog.call("GET", "/retention")).data_access_days, 400);
});

test("a webhook is added, tested and deleted", async (t) => {
  /** @type {string[]} */
  const received = [];
  const receiver = createServer(async (request, response) => {
    received.push(JSON.parse(await text(request)).type);
    response.end();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  t.after(() => receiver.close());
  const { port } = /** @type {AddressInfo} */ (receiver.address());

  const admin = await app.visitAs(t, "admin", "/admin/webhooks");
  await press(admin, "New webhook");
  await field(admin, "Name").fill("Care team");
  await field(admin, "Address").fill(`http://127.0.0.1:${port}/hook`);
  await pick(admin, "Whose", "Olga");
  await pressInDialog(admin, "Create");
  assert.match(await takeSecret(admin), /^whsec_/);
  await press(admin, "Test Care team");
  await settles(() => received, ["test"]);
  await press(admin, "Delete Care team");
  await confirm(admin, "Delete");
  await admin.getByText("No webhooks").waitFor();
});

test("a leaver's ownerships move in one step, after a preview", async (t) => {
  const admin = await app.visitAs(t, "admin", "/admin/users");
  await press(admin, "Manage Olga Novak");
  await pressInDialog(admin, "Hand over");
  await pick(admin, "To", "Ben");
  await admin.getByText(/^2 ownerships, 0 stewardships/).waitFor();
  assert.equal(await holds(app.catalog, BEN, CARE, "owner"), false);
  await confirm(admin, "Hand over");
  assert.equal(await holds(app.catalog, BEN, CARE, "owner"), true);
  await shows(admin.locator(".records .badge.warning"), "Disabled", "Disabled");
});
