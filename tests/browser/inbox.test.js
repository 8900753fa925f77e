// Deciding: asking back, denying, many at once, two owners at once, questions and proposals.

import assert from "node:assert/strict";
import { test } from "node:test";
import { entryPath, heading, hitNames, shows, useApp } from "./support/app.js";
import { CARE, OLGA, OMAR, PATIENTS, VISITS, WARDS, WORDS, clinic } from "./support/owners.js";
import { confirm, holds, request, taskRow, taskState } from "./support/owners.js";
import { ANA, BEN } from "./support/shop.js";
import { SAM, field, pick, press } from "./support/stewards.js";

const app = useApp(clinic);

test("an owner sees what would open, asks back, and denies with a reason", async (t) => {
  const path = `/tasks/${await request(app.catalog, ANA, CARE)}`;
  const olga = await app.visitAs(t, OLGA, path);
  await shows(olga.locator(".matter .brief a"), "patients", "visits", "wards");
  await shows(olga.locator(".matter .level"), "Restricted", "Confidential", "Internal");
  await press(olga, "Ask back");
  await field(olga, "Question").fill("Do you need the patients too?");
  await confirm(olga, "Ask back");
  await shows(taskState(olga), "Waiting for an answer");

  const ana = await app.visitAs(t, ANA, "/inbox");
  await ana.getByRole("link", { name: "Reply" }).click();
  await ana.getByText("Do you need the patients too?").waitFor();
  assert.equal(await ana.getByRole("button", { name: "Approve" }).count(), 0);
  await field(ana, "Reply").fill("Only the wards.");
  await press(ana, "Send reply");
  await shows(taskState(ana), "Open");
  assert.equal(await field(ana, "Comment").inputValue(), "");

  await olga.reload();
  await press(olga, "Deny");
  await olga.getByRole("dialog").getByRole("button", { name: "Deny" }).click();
  await olga.locator(".form-fault").waitFor();
  await field(olga, "Reason").fill("Ask for the wards alone.");
  await confirm(olga, "Deny");
  await ana.reload();
  await shows(taskState(ana), "Denied");
  await shows(ana.locator(".said").last(), "Ask for the wards alone.");

  const ben = await app.visitAs(t, BEN, path);
  await shows(heading(ben), "Not found");
});

test("many are approved at once, and a requester gives the access up", async (t) => {
  for (const user of [ANA, BEN]) await request(app.catalog, user, WARDS);
  const olga = await app.visitAs(t, OLGA, "/inbox?kind=access");
  await olga.getByRole("checkbox", { name: /^Select: Ana/ }).check();
  await olga.getByRole("checkbox", { name: "Select all" }).click();
  await olga.getByText("2 selected").waitFor();
  await olga.locator(".action-bar").getByRole("button", { name: "Approve" }).click();
  await confirm(olga, "Approve");
  await olga.getByText("None of this kind").waitFor();
  for (const user of [ANA, BEN]) assert.equal(await holds(app.catalog, user, WARDS), true);
  await olga.getByRole("link", { name: "Closed" }).click();
  await shows(hitNames(olga).first(), "Ben Okafor asks to read wards");

  const ben = await app.visitAs(t, BEN, "/inbox?tray=mine");
  await press(ben, "Give up access");
  await confirm(ben, "Give up access");
  await shows(taskRow(ben, "wards").locator(".badge").first(), "Ended");
  assert.equal(await holds(app.catalog, BEN, WARDS), false);
});

test("the second of two owners is told who decided, and the list refreshes", async (t) => {
  const id = await request(app.catalog, BEN, VISITS);
  const olga = await app.visitAs(t, OLGA, "/inbox?kind=access");
  await press(olga, "Approve");
  await app.catalog.postAs(OMAR, `/access-requests/${id}/deny`, { note: "No." });
  await olga.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  const dialog = olga.getByRole("dialog", { name: "Nothing was changed" });
  await dialog.getByText("it was denied by Omar Aziz").waitFor();
  await confirm(olga, "OK");
  await olga.getByText("None of this kind").waitFor();
  assert.equal(await holds(app.catalog, BEN, VISITS), false);
});

test("a request is assigned to the other owner, and withdrawn by its author", async (t) => {
  const path = `/tasks/${await request(app.catalog, BEN, PATIENTS)}`;
  const olga = await app.visitAs(t, OLGA, path);
  await press(olga, "Assign");
  await pick(olga, "To", "Ana Ortiz");
  await olga.getByRole("dialog").getByRole("button", { name: "Assign" }).click();
  await shows(olga.locator(".form-fault"), "Name a user who may decide it");
  await pick(olga, "To", "Omar Aziz");
  await confirm(olga, "Assign");
  await shows(olga.locator(".facts div", { hasText: /^With/ }).locator("dd"), "Omar Aziz");

  const ben = await app.visitAs(t, BEN, entryPath(PATIENTS));
  await ben.getByRole("link", { name: "Requested" }).click();
  await press(ben, "Withdraw");
  await confirm(ben, "Withdraw");
  await shows(taskState(ben), "Withdrawn");
});

test("a viewer asks a steward, and reads the answer", async (t) => {
  const ana = await app.visitAs(t, ANA, entryPath(VISITS));
  await press(ana, "Ask a steward");
  await field(ana, "Question").fill("Are cancelled visits in here?");
  await confirm(ana, "Send question");

  const sam = await app.visitAs(t, SAM, "/inbox");
  await taskRow(sam, "Are cancelled visits in here?").getByRole("button", { name: "Answer" }).click();
  await field(sam, "Answer").fill("No, they are removed each night.");
  await confirm(sam, "Answer");

  await ana.goto("/inbox?tray=mine&kind=question");
  await hitNames(ana).click();
  await shows(ana.locator(".said"), "No, they are removed each night.");
});

test("proposed edits show as before and after, and apply once approved", async (t) => {
  const ana = await app.visitAs(t, ANA, `${entryPath(PATIENTS)}?column=born`);
  await press(ana, "Propose an edit");
  await press(ana, "Send proposal");
  await ana.getByText("You have not changed anything yet").waitFor();
  await field(ana, "Description").fill("One row for each admitted patient.");
  await pick(ana, "Business terms", "Admitted patient");
  await confirm(ana, "Send proposal");
  await press(ana, "Propose an edit to this column");
  await field(ana, "Description").fill("The day of birth.");
  await confirm(ana, "Send proposal");

  const sam = await app.visitAs(t, SAM, "/inbox?kind=proposal");
  await shows(sam.locator(".before .prose"), "One row for each patient.");
  await shows(
    sam.locator(".after .prose"),
    "One row for each admitted patient.",
    "Admitted patient",
    "The day of birth.",
  );
  for (const tick of await sam.getByRole("checkbox", { name: /^Select:/ }).all()) await tick.check();
  await sam.locator(".action-bar").getByRole("button", { name: "Approve" }).click();
  await confirm(sam, "Approve");

  await ana.reload();
  await shows(ana.locator(".description .prose"), "One row for each admitted patient.");
  await shows(ana.locator(".inspector .prose"), "The day of birth.");
  await ana.locator(".details").getByRole("link", { name: "Admitted patient" }).waitFor();
});

test("a proposed term is made once approved", async (t) => {
  const ana = await app.visitAs(t, ANA, `/glossary?in=${WORDS}`);
  await shows(heading(ana), "Medical");
  await press(ana, "Propose a term");
  await field(ana, "Name").fill("Readmission");
  await field(ana, "Definition").fill("A return within 30 days.");
  await confirm(ana, "Send proposal");

  const sam = await app.visitAs(t, SAM, "/inbox?kind=proposal");
  await taskRow(sam, "A return within 30 days.").getByRole("button", { name: "Approve" }).click();
  await confirm(sam, "Approve");
  await ana.reload();
  await shows(hitNames(ana), "Admitted patient", "Readmission");
});
