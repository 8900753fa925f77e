// The loop with two signed-in users: find, request, approve, access works, expires, access gone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, entryPath, heading, settles, shows, useApp } from "./support/app.js";
import { MOVABLE_CLOCK, OLGA, PATIENTS, clinic, confirm, holds } from "./support/owners.js";
import { taskRow, taskState } from "./support/owners.js";
import { ANA } from "./support/shop.js";
import { field, press } from "./support/stewards.js";

const TITLE = "Ana Ortiz asks to read patients";
const REASON = "To count <b>readmissions</b> for the board.";

const app = useApp(clinic, MOVABLE_CLOCK);

test("an analyst finds a table and asks, and its owner approves on a phone", async (t) => {
  const ana = await app.visitAs(t, ANA, "/search?q=patients");
  await ana.getByRole("link", { name: "patients", exact: true }).click();
  await ana.getByText("No access to the data").waitFor();
  await ana.getByRole("region", { name: "Handling rules" }).getByText("do not copy").waitFor();

  await press(ana, "Request access");
  const dialog = ana.getByRole("dialog");
  await dialog.getByText("Your request goes to Olga Novak and Omar Aziz.").waitFor();
  await dialog.getByText("Access always has an end.").waitFor();
  await shows(field(ana, "Duration").locator("option:checked"), "30 days");
  await shows(field(ana, "Duration").locator("option").last(), "90 days");
  await press(ana, "Send request");
  await shows(dialog.locator(".form-fault"), "Say why you need it");
  await field(ana, "Reason").fill(REASON);
  await confirm(ana, "Send request");
  await ana.getByRole("link", { name: "Requested" }).waitFor();
  assert.equal(await holds(app.catalog, ANA, PATIENTS), false);

  const olga = await app.visitAs(t, OLGA, "/", { viewport: PHONE });
  await olga.getByRole("region", { name: "Waiting for you" }).getByText(TITLE).waitFor();
  await olga.getByRole("link", { name: /^Inbox 1/ }).click();
  const row = taskRow(olga, TITLE);
  await shows(row.locator(".hit-description"), REASON);
  await shows(row.locator(".level"), "Restricted");
  await shows(row.locator(".opens"), "Opens patients");
  await row.getByRole("button", { name: "Approve" }).click();
  await field(olga, "Duration").selectOption({ label: "14 days" });
  await confirm(olga, "Approve");
  await row.waitFor({ state: "detached" });
  assert.equal(await holds(app.catalog, ANA, PATIENTS), true);

  // Her page learns of it when she returns to it, without being reloaded.
  await ana.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
  await ana.getByText(/^You can read this until /).waitFor();
  await press(ana, "Notifications, 1 unread");
  await ana.getByRole("link", { name: `Olga Novak approved: ${TITLE}` }).click();
  await shows(heading(ana), TITLE);
  await shows(taskState(ana), "Approved");
  await ana.getByRole("button", { name: "Notifications", exact: true }).waitFor();
});

test("she is told before it ends, and still reads", async (t) => {
  await app.catalog.restart({ CAIRN_DEMO_DAYS: "13" });
  const ana = await app.visitAs(t, ANA, entryPath(PATIENTS));
  await ana.getByRole("button", { name: "Renew" }).waitFor();
  assert.equal(await holds(app.catalog, ANA, PATIENTS), true);
  await settles(async () => {
    await ana.reload();
    await ana.getByRole("button", { name: /^Notifications/ }).click();
    return ana.locator("#notifications a p").first().textContent();
  }, `This access ends soon: ${TITLE}`);
});

test("after the 14 days that were approved it is gone, and she can ask again", async (t) => {
  await app.catalog.restart({ CAIRN_DEMO_DAYS: "15" });
  assert.equal(await holds(app.catalog, ANA, PATIENTS), false);
  const ana = await app.visitAs(t, ANA, entryPath(PATIENTS));
  await ana.getByText("No access to the data").waitFor();
  await ana.getByText(/^Your access ended /).waitFor();

  const olga = await app.visitAs(t, OLGA, `${entryPath(PATIENTS)}?tab=access`);
  await olga.getByRole("region", { name: "Can read the data" }).getByText("Nobody.").waitFor();

  await ana.goto("/inbox?tray=mine");
  await shows(taskRow(ana, TITLE).locator(".badge").first(), "Ended");
  await press(ana, "Renew");
  assert.equal(await field(ana, "Reason").inputValue(), REASON);
  await confirm(ana, "Send request");
  await shows(taskRow(ana, TITLE).locator(".badge:first-child"), "Open", "Ended");
});
