import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { entryPath, heading, hitNames, settles, shows, useApp } from "./support/app.js";
import { TERM } from "./support/shop.js";
import { GLOSSARY, LEDGER, READER, REFUNDS, SAM } from "./support/stewards.js";
import { field, pick, press, stewarded, submit } from "./support/stewards.js";

const app = useApp(stewarded);

test("a business user goes from a synonym to the term to the table", async (t) => {
  const page = await app.visitAs(t, READER, "/");
  await page.getByRole("combobox").fill("turnover");
  await page.keyboard.press("Enter");
  const definition = page.getByRole("region", { name: "Definition of Net sales" });
  await shows(definition.locator(".prose"), "Takings less returns.");
  await definition.getByRole("link", { name: "Open the term" }).click();

  await shows(heading(page), "Net sales");
  await shows(page.getByRole("region", { name: "Status" }).locator(".answer"), "Approved");
  await shows(hitNames(page), "ledger", "sales");
  await shows(page.locator(".hit-facts").last(), "ConfidentialFinance");
  await page.getByRole("link", { name: "amount" }).click();

  await shows(heading(page), "ledger");
  await page.getByRole("region", { name: "Column details" }).getByText("Net sales").waitFor();
  assert.equal(await page.getByRole("button", { name: /^(Edit|Add aspect)/ }).count(), 0);
});

test("a term is defined under the pointer and under the focus", async (t) => {
  const page = await app.visitAs(t, READER, entryPath(LEDGER));
  const definition = page.getByRole("tooltip").locator(".tooltip-text");
  await page.locator(".schema .chip").hover();
  await shows(definition, "Takings less returns.");
  await page.keyboard.press("Escape");
  await shows(definition);

  await page.goto("/search?q=turnover");
  await page.getByRole("checkbox", { name: /^Net sales/ }).focus();
  await shows(definition, "Takings less returns.");
  await page.keyboard.press("Escape");
  await shows(definition);
  await page.locator(".hit [data-term-name]").first().focus();
  await shows(definition, "Takings less returns.");
});

test("the letter and the branch are in the address", async (t) => {
  const page = await app.visitAs(t, READER, "/glossary");
  await shows(hitNames(page), "Buyer", "Net sales");
  await page.getByRole("navigation", { name: "Glossaries" }).getByText("Retail").click();
  await shows(heading(page), "Retail");
  await page.getByRole("link", { name: "N", exact: true }).click();
  await page.reload();
  await shows(hitNames(page), "Net sales");
  await shows(heading(page), "Retail");
});

test("a steward accepts and rejects suggestions, and neither comes back", async (t) => {
  const page = await app.visitAs(t, SAM, "/glossary/suggestions");
  const columns = page.locator(".suggestions .column-path");
  await shows(columns, "client", "turnover", "buyer");
  await press(page, "Reject Buyer for sales.buyer");
  await shows(columns, "client", "turnover");
  await page.getByRole("checkbox", { name: "Select all" }).check();
  await press(page, "Accept 2");
  await page.getByText("Nothing to review").waitFor();
  const { columns: stored } = await app.catalog.call("GET", entryPath(REFUNDS));
  assert.deepEqual([stored[0].terms, stored[1].terms], [[`${GLOSSARY}.buyer`], [TERM]]);
});

test("a term is made, deprecated and moved, and its old address follows it", async (t) => {
  const page = await app.visitAs(t, SAM, `/glossary?in=${GLOSSARY}`);
  await shows(heading(page), "Retail");
  await press(page, "New category");
  await field(page, "Name").fill("Money");
  await submit(page, "Create");
  await shows(heading(page), "Money");
  await press(page, "New term");
  await field(page, "Name").fill("Gross take");
  await field(page, "Synonyms").fill("till total");
  await submit(page, "Create");
  await page.getByRole("link", { name: "till total" }).waitFor();
  const oldAddress = page.url();

  await press(page, "Edit status");
  await field(page, "Status").selectOption({ label: "Deprecated" });
  await pick(page, "Replaced by", "Net sales");
  await submit(page, "Save");
  await shows(page.getByRole("region", { name: "Status" }).locator("p"), "Use Net sales instead");

  await press(page, "Move or rename");
  await field(page, "Name").fill("Old take");
  await pick(page, "Inside", "Retail");
  await submit(page, "Save");
  await shows(heading(page), "Old take");
  await page.goto(`${oldAddress}?tab=history`);
  await page.waitForURL(`**${entryPath(`${GLOSSARY}.old_take`)}?tab=history`);
  await page.getByText("moved it").waitFor();
});

test("a glossary file is previewed, imported and exported", async (t) => {
  const page = await app.visitAs(t, SAM, `/glossary?in=${GLOSSARY}&letter=F`);
  await shows(heading(page), "Retail");
  await press(page, "Import");
  const buffer = Buffer.from("name,definition\nFootfall,People who enter a store.\n");
  await field(page, "File").setInputFiles({ name: "terms.csv", mimeType: "text/csv", buffer });
  await page.getByRole("region", { name: "Preview" }).getByText("1 entry new").waitFor();
  assert.equal((await app.catalog.call("GET", "/glossary/terms?letter=F")).total, 0);
  await submit(page, "Import");
  await shows(hitNames(page), "Footfall");

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export" }).click();
  assert.match(await readFile(await (await download).path(), "utf8"), /People who enter a store/);
});

test("an owner deletes a term", async (t) => {
  const id = `${GLOSSARY}.mistake`;
  await app.catalog.import([{ kind: "entry", id, type: "term", name: "Mistake" }]);
  const page = await app.visitAs(t, "admin", entryPath(id));
  await press(page, "Delete");
  await submit(page, "Delete");
  await shows(heading(page), "Retail");
  await settles(async () => (await page.request.get(`/api/v1${entryPath(id)}`)).status(), 404);
});
