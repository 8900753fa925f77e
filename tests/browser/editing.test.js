import assert from "node:assert/strict";
import { test } from "node:test";
import { entryPath, heading, settles, shows, useApp } from "./support/app.js";
import { ANA, SALES, TERM } from "./support/shop.js";
import { KIM, LEDGER, REFUNDS, SAM } from "./support/stewards.js";
import { field, pick, press, stewarded, submit } from "./support/stewards.js";

/** @import { Page } from "playwright-core" */

const app = useApp(stewarded);
const stored = (/** @type {string} */ id) => app.catalog.call("GET", entryPath(id));
const description = (/** @type {Page} */ page) => page.locator(".description .editable .prose");

/** @param {Page} page @param {string} text */
async function write(page, text) {
  await press(page, "Edit description");
  await field(page, "Description").fill(text);
}

test("a steward edits, meets a conflict, and reverts", async (t) => {
  const sam = await app.visitAs(t, SAM, entryPath(REFUNDS));
  const kim = await app.visitAs(t, KIM, entryPath(REFUNDS));
  await write(sam, "Sam's **words**.");
  await write(kim, "Kim's words.");
  await submit(kim, "Save");
  await shows(description(kim), "Kim's words.");

  await press(sam, "Save");
  await sam.getByText("Kim Larsen changed this while you were editing").waitFor();
  await shows(sam.locator(".side .prose"), "Kim's words.", "Sam's **words**.");
  assert.equal((await stored(REFUNDS)).description, "Kim's words.");
  await submit(sam, "Save mine");
  await shows(description(sam).locator("strong"), "words");

  await sam.getByRole("link", { name: "History" }).click();
  const events = sam.locator(".history > li:has(.change)");
  await shows(events.locator(".person"), "Sam Reyes", "Kim Larsen");
  await events.last().getByRole("button", { name: "Revert description" }).click();
  await sam.getByText("This has changed again since").waitFor();
  await events.first().getByRole("button", { name: "Revert description" }).click();
  await shows(description(sam), "Kim's words.");
  await shows(events.locator(".person"), "Sam Reyes", "Sam Reyes", "Kim Larsen");
});

test("keeping their value still saves the form's other fields", async (t) => {
  const page = await app.visitAs(t, SAM, `${entryPath(SALES)}?column=buyer.city`);
  await press(page, "Edit column notes");
  await field(page, "Description").fill("Mine.");
  await pick(page, "Business terms", "Net sales");
  const columns = [{ name: "buyer", fields: [{ name: "city", description: "Theirs." }] }];
  await app.catalog.import([{ kind: "entry", id: SALES, columns }]);
  await press(page, "Save");
  await submit(page, "Keep theirs");
  const city = (await stored(SALES)).columns[1].fields[1];
  assert.deepEqual([city.description, city.terms], ["Theirs.", [TERM]]);
  await shows(page.locator(".inspector .prose"), "Theirs.");
  await settles(() => page.locator(":focus").getAttribute("aria-label"), "Edit column notes");
});

test("hostile Markdown stays text, in the preview and on the page", async (t) => {
  const markup = `<img src=x onerror="document.title='run'"> <script>document.title='run'</script>`;
  const links = "[bad](javascript:alert(1)) ![pixel](https://example.com/p.png) <data:text/html,x>";
  const page = await app.visitAs(t, SAM, entryPath(LEDGER));
  const staysText = async () => {
    const prose = page.locator(".description .prose");
    await shows(prose, `${markup} bad pixel data:text/html,x`);
    assert.equal(await prose.locator("img, script").count(), 0);
    await shows(prose.locator("a"), "pixel");
  };
  await write(page, `${markup} ${links}`);
  await press(page, "Preview");
  await staysText();
  await submit(page, "Save");
  await staysText();
  assert.equal(await page.title(), "ledger · Cairn");
});

test("an aspect's form follows its type, and shows each fault at its input", async (t) => {
  const page = await app.visitAs(t, SAM, entryPath(LEDGER), { timezoneId: "Europe/Berlin" });
  const fails = async (/** @type {string} */ label, /** @type {RegExp} */ message) => {
    await press(page, "Save");
    await settles(() => page.locator("[aria-invalid]:focus").getAttribute("aria-label"), label);
    assert.match((await page.getByRole("alert").textContent()) ?? "", message);
  };
  await press(page, "Add aspect");
  await press(page, "Data contract");
  await shows(field(page, "Tier").locator("option"), "Not set", "gold", "silver");
  assert.equal(await field(page, "Fax").count(), 0);
  await fails("Version", /required/);
  await field(page, "Version").fill("2.5");
  await fails("Version", /whole number/);
  await field(page, "Version").fill("2");
  await field(page, "Signed").selectOption({ label: "No" });
  await field(page, "Due").fill("2030-01-02T10:30");
  await page.getByRole("button", { name: /^Add .*contacts/i }).click();
  await field(page, "Team").fill("Tills");
  await field(page, "Page").fill("wiki");
  await fails("Page", /https:/);
  await field(page, "Page").fill("https://example.com/tills");
  await field(page, "New key in Limits").fill("nulls");
  await page.keyboard.press("Enter");
  await field(page, "nulls").fill("0.5");
  await submit(page, "Save");
  assert.deepEqual((await stored(LEDGER)).aspects.contract, {
    version: 2,
    signed: false,
    due: "2030-01-02T09:30:00.000Z",
    contacts: [{ team: "Tills", page: "https://example.com/tills" }],
    limits: { nulls: 0.5 },
  });

  await page.getByRole("link", { name: "https://example.com/tills" }).waitFor();
  await press(page, "Edit data contract");
  await submit(page, "Remove");
  assert.deepEqual((await stored(LEDGER)).aspects, {});
});

test("a steward sets the name, labels and domain, and only an owner the people", async (t) => {
  const page = await app.visitAs(t, SAM, entryPath(REFUNDS));
  await press(page, "Edit name");
  await field(page, "Name").fill("Refunds paid");
  await submit(page, "Save");
  await shows(heading(page), "Refunds paid");
  await press(page, "Edit labels");
  await press(page, "Add label");
  await field(page, "Label 1 key").fill("team");
  await field(page, "Label 1 value").fill("tills");
  await submit(page, "Save");
  await page.getByRole("link", { name: "team tills" }).waitFor();
  await press(page, "Edit domain and layer");
  await field(page, "Domain").fill("finance");
  await field(page, "Layer").selectOption({ label: "Silver" });
  await submit(page, "Save");
  const labels = { team: "tills", domain: "finance", layer: "silver" };
  assert.deepEqual((await stored(REFUNDS)).labels, labels);
  assert.equal(await page.getByRole("button", { name: "Edit owners and stewards" }).count(), 0);

  const owner = await app.visitAs(t, ANA, entryPath(REFUNDS));
  await press(owner, "Edit owners and stewards");
  await pick(owner, "Stewards", "Ben Okafor");
  await submit(owner, "Save");
  await owner.getByText(/Stewarded by Ben Okafor/).waitFor();
});

test("stars, recent entries and saved searches fill the home page", async (t) => {
  const page = await app.visitAs(t, KIM, entryPath(LEDGER));
  await press(page, "Star");
  await page.getByRole("link", { name: "Search", exact: true }).click();
  await page.getByRole("checkbox", { name: /^Gold/ }).check();
  await press(page, "Save this search");
  await field(page, "Name").fill("Gold tables");
  await submit(page, "Save");

  await page.goto("/");
  const names = (/** @type {string} */ name) =>
    page.getByRole("region", { name, exact: true }).locator("a > .truncate:not(.count)");
  await shows(names("Starred"), "ledger");
  await shows(names("Recent").first(), "ledger");
  await names("Saved searches").click();
  await page.waitForURL("**/search?filter=layer%3Agold");
  await page.goBack();
  await press(page, "Remove Gold tables");
  await shows(names("Saved searches"));
});
