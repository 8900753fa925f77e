// A review, from opening by itself to its signed record.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { PHONE, heading, settles, shows, useApp } from "./support/app.js";
import { MOVABLE_CLOCK, OLGA, VISITS, clinic, confirm, holds } from "./support/owners.js";
import { ANA, BEN, NEWCOMER, grant } from "./support/shop.js";
import { field, press } from "./support/stewards.js";

/** @import { Page } from "playwright-core" */

const TITLE = "Review who reads Confidential data in care";

const app = useApp(clinic, MOVABLE_CLOCK);

/** @param {Page} page @param {string} name */
const reader = (page, name) => page.locator(".reader", { hasText: name });

/** @param {Page} page */
const progress = (page) => page.locator(".review-progress p");

test("a review opens once someone reads, and its verdicts are kept", async (t) => {
  const readers = [OLGA, ANA, BEN].map((user) => ({ principal: `user:${user}`, role: "reader", on: VISITS }));
  await app.catalog.postAs(OLGA, "/grant-changes", { grants: readers });
  await settles(async () => (await app.catalog.call("GET", "/tasks?tray=pending")).tasks.length, 1);

  const olga = await app.visitAs(t, OLGA, "/inbox");
  await olga.getByRole("link", { name: "Review", exact: true }).click();
  await shows(heading(olga), TITLE);
  await shows(reader(olga, "Olga Novak").locator(".badge"), "Self-granted", "No expiry");
  await shows(reader(olga, "Ana Ortiz").locator(".badge"), "No expiry");
  await reader(olga, "Ana Ortiz").getByText("Last used: unknown").waitFor();
  const tables = olga.getByRole("region", { name: "Tables" });
  await shows(tables.getByRole("link"), "visits");
  await tables.getByText("Last quality result: unknown").waitFor();
  assert.equal(await olga.getByRole("button", { name: "Sign off" }).count(), 0);

  await reader(olga, "Ben Okafor").getByRole("radio", { name: "Revoke" }).check();
  await shows(progress(olga), "1 of 3 decided · Saved");
  await olga.reload();
  await reader(olga, "Ben Okafor").getByRole("radio", { name: "Revoke", checked: true }).waitFor();
  assert.equal(await holds(app.catalog, BEN, VISITS), true);

  await olga.context().setOffline(true);
  await reader(olga, "Ana Ortiz").getByRole("radio", { name: "Keep" }).check();
  await shows(progress(olga), "2 of 3 decided · Not saved");
  await olga.context().setOffline(false);
  await press(olga, "Try again");
  await shows(progress(olga), "2 of 3 decided · Saved");
});

test("overdue, it shows on the home page, and is signed on a phone", async (t) => {
  await app.catalog.restart({ CAIRN_DEMO_DAYS: "31" });
  const olga = await app.visitAs(t, OLGA, "/", { viewport: PHONE });
  const overdue = olga.getByRole("region", { name: "Overdue reviews" });
  await overdue.getByRole("link", { name: TITLE }).click();
  await press(olga, "Keep the rest");
  await shows(progress(olga), "3 of 3 decided · Saved");

  // A reader who arrives meanwhile is not signed for unseen.
  await app.catalog.import([grant(`user:${NEWCOMER}`, "reader", VISITS)]);
  await press(olga, "Sign off");
  await olga.getByRole("dialog").getByRole("button", { name: "Sign off" }).click();
  await olga.getByText("Noor Haddad has no verdict yet").waitFor();
  await confirm(olga, "Cancel");
  await press(olga, "Revoke the rest");

  await press(olga, "Sign off");
  await olga.getByText("You keep 2 readers and revoke 2.").waitFor();
  await field(olga, "Note").fill("Ben has left the study.");
  await confirm(olga, "Sign off");
  const signature = olga.getByRole("region", { name: "Signature" });
  await signature.getByText(/^Signed by Olga Novak/).waitFor();
  await shows(reader(olga, "Ben Okafor").locator("> .badge"), "Revoked");
  await shows(reader(olga, "Ana Ortiz").locator("> .badge"), "Kept");
  assert.equal(await olga.locator(".review").getByRole("radio").count(), 0);
  assert.equal(await holds(app.catalog, BEN, VISITS), false);
  assert.equal(await holds(app.catalog, ANA, VISITS), true);

  const download = olga.waitForEvent("download");
  await olga.getByRole("link", { name: "Export CSV" }).click();
  const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\n");
  assert.equal(lines.length, 5);
  assert.match(lines.find((line) => line.includes("Ben Okafor")) ?? "", /revoke/);

  await olga.getByRole("link", { name: "Cairn" }).click();
  await olga.locator(".hit").first().waitFor();
  assert.equal(await overdue.count(), 0);
});
