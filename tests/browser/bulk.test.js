import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { entryPath, shows, total, useApp } from "./support/app.js";
import { SHARDS, grant } from "./support/shop.js";
import { KIM, LEDGER, READER, REFUNDS, SAM } from "./support/stewards.js";
import { field, pick, press, stewarded, submit } from "./support/stewards.js";

const app = useApp(() => [...stewarded(), grant(`user:${KIM}`, "steward", "bigquery:shop.web")]);

/** @param {string} query @returns {Promise<number>} */
const count = async (query) =>
  (await app.catalog.call("GET", `/search?q=${encodeURIComponent(query)}`)).total;

test("ticked results are edited after a preview", async (t) => {
  const page = await app.visitAs(t, SAM, "/search?q=parent:curated");
  await press(page, "Edit many results");
  await page.getByRole("checkbox", { name: "Select ledger" }).check();
  await page.getByRole("checkbox", { name: "Select refunds" }).check();
  await press(page, "Edit 2 entries");
  await field(page, "What to change").selectOption({ label: "Business terms" });
  await pick(page, "Business terms", "Buyer");
  await press(page, "Preview");
  await shows(page.locator(".report .after .prose"), "Buyer", "Buyer");
  assert.equal(await count("term=Buyer type=table"), 0);
  await submit(page, "Change 2 entries");
  assert.equal(await count("term=Buyer type=table"), 2);
});

test("all results are edited, past the first page, but for those of other stewards", async (t) => {
  const page = await app.visitAs(t, KIM, "/search?q=name:clicks OR name:tills&select=1");
  await press(page, `Select all ${SHARDS + 1}`);
  await press(page, `Edit ${SHARDS + 1} entries`);
  await field(page, "Domain").fill("web");
  await press(page, "Preview");
  await page.getByText("Left out: 1 entry").waitFor();
  await submit(page, `Change ${SHARDS} entries`);
  assert.equal(await count("domain=web"), SHARDS);
});

test("a value that changed after the preview stops the edit", async (t) => {
  const page = await app.visitAs(t, SAM, "/search?q=name=ledger&select=1");
  await page.getByRole("checkbox", { name: "Select ledger" }).check();
  await press(page, "Edit 1 entry");
  await field(page, "Domain").fill("mine");
  await press(page, "Preview");
  await page.getByRole("region", { name: "Preview" }).waitFor();
  await app.catalog.import([{ kind: "entry", id: LEDGER, labels: { domain: "theirs" } }]);
  await press(page, "Change 1 entry");
  await page.getByText("Someone else changed this").waitFor();
  await press(page, "Preview");
  await shows(page.locator(".report .prose"), "theirs", "mine");
});

test("results go to a spreadsheet and come back after a preview", async (t) => {
  const page = await app.visitAs(t, SAM, "/search?q=name=refunds");
  await press(page, "Spreadsheet");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Entries", exact: true }).click();
  const sheet = await readFile(await (await download).path(), "utf8");
  const buffer = Buffer.from(sheet.replace("Money given back.", "Money returned."));
  await press(page, "Import a spreadsheet");
  await field(page, "File").setInputFiles({ name: "results.csv", mimeType: "text/csv", buffer });
  await shows(page.locator(".report .prose"), "Money given back.", "Money returned.");
  await submit(page, "Import");
  assert.equal((await app.catalog.call("GET", entryPath(REFUNDS))).description, "Money returned.");
});

test("someone who stewards nothing is offered no edits", async (t) => {
  const page = await app.visitAs(t, READER, "/search?q=name=ledger&select=1");
  await shows(total(page), "1 result");
  assert.equal(await page.getByRole("button", { name: "Edit many results" }).count(), 0);
  assert.equal(await page.getByRole("checkbox", { name: "Select ledger" }).count(), 0);
});
