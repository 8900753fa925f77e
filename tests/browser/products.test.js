// A data product from draft to subscription, and one from a contract.

import assert from "node:assert/strict";
import { test } from "node:test";
import { heading, shows, useApp } from "./support/app.js";
import { OLGA, WARDS, clinic, confirm, holds } from "./support/owners.js";
import { NEWCOMER } from "./support/shop.js";
import { SAM, field, pick, press } from "./support/stewards.js";

const app = useApp(clinic);

test("a table joins a product with its owner's consent, and opens to a subscriber", async (t) => {
  const sam = await app.visitAs(t, SAM, "/marketplace");
  await press(sam, "New product");
  await field(sam, "Name").fill("Bed planning");
  await confirm(sam, "Create");
  await shows(heading(sam), "Bed planning");
  await press(sam, "Add tables to Readers");
  await pick(sam, "Tables", "wards");
  await field(sam, "Why you need them").fill("To plan beds.");
  await confirm(sam, "Add");
  await sam.getByText("Awaiting consent").waitFor();

  const olga = await app.visitAs(t, OLGA, "/inbox?kind=consent");
  await press(olga, "Approve");
  await confirm(olga, "Approve");
  await press(sam, "Publish");
  await confirm(sam, "Publish");

  const noor = await app.visitAs(t, NEWCOMER, "/marketplace");
  await noor.getByRole("link", { name: "Bed planning" }).click();
  await noor.getByText("None of its tables is shown to you yet").waitFor();
  await press(noor, "Request access: Readers");
  await noor.getByRole("dialog").locator("textarea").fill("I run the night shift.");
  await confirm(noor, "Send request");
  assert.equal(await holds(app.catalog, NEWCOMER, WARDS), false);

  await sam.goto("/inbox?kind=access");
  await press(sam, "Approve");
  await confirm(sam, "Approve");
  await noor.reload();
  await noor.getByText(/^Subscribed until /).waitFor();
  await shows(noor.locator(".bundle .strong"), "wards");
  assert.equal(await holds(app.catalog, NEWCOMER, WARDS), true);
});

test("a contract is previewed, then imported; a broken one names its line", async (t) => {
  const sam = await app.visitAs(t, SAM, "/marketplace");
  await press(sam, "Import a contract");
  const file = sam.getByLabel("File", { exact: true });
  const broken = Buffer.from("apiVersion: v3.0.2\nkind: DataContract\nschema: [\n");
  await file.setInputFiles({ name: "broken.yaml", mimeType: "text/yaml", buffer: broken });
  await sam.getByRole("dialog").getByText(/line \d/i).waitFor();

  await file.setInputFiles("../black_box/odcs/orders.odcs.yaml");
  await sam.getByText("It makes the draft product").waitFor();
  await confirm(sam, "Import");
  await sam.getByRole("region", { name: "Publication" }).getByText("Draft").waitFor();
});
