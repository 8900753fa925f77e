import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { before, describe, test } from "node:test";
import { PHONE, entryPath, hitNames, settles, shows, signIn, useApp } from "./support/app.js";
import { audit } from "./support/audit.js";
import { REPORTS, REVENUE, SAM, SQL, id, nightlyRun, pipeline } from "./support/pipeline.js";
import { ANA, BEN, grant } from "./support/shop.js";
import { field, pick, press, submit } from "./support/stewards.js";

/** @import { Page } from "playwright-core" */

const TAB = `${entryPath(REVENUE)}?tab=lineage`;
const app = useApp(pipeline);

/** @param {Page} page @param {string} name */
const node = (page, name) => page.locator(`.node[aria-label^="${name},"]`);

/** @param {Page} page */
const panel = (page) => page.locator(".lineage-panel");

/** @param {Page} page @param {string} name */
const isFocused = (page, name) => shows(page.locator(".node:focus .name"), name);

/** @param {Page} page @param {string[]} expected */
const lights = (page, ...expected) =>
  settles(async () => (await page.locator(".row.lit text").allTextContents()).sort(), expected);

describe("lineage", () => {
  before(async () => {
    await app.catalog.call("POST", "/lineage", JSON.stringify(nightlyRun()));
    const { nodes } = await app.catalog.call("GET", `${entryPath(REVENUE)}/lineage?depth=1`);
    const job = nodes.find((/** @type {{type: string}} */ node) => node.type === "job").id;
    await app.catalog.import([ANA, SAM].map((user) => grant(`user:${user}`, "viewer", job)));
  });

  test("the graph expands, unfolds, lights a column, and returns from its address", async (t) => {
    const page = await app.visitAs(t, ANA, TAB);
    await shows(node(page, "revenue").locator(".note"), "Table · BigQuery · Gold", "Internal");
    assert.equal(await page.locator(".line.backward").count(), 0);
    await press(page, "Fit the whole graph");
    await node(page, "returns").locator("[data-act=up]").click();
    await page.locator(".line.backward").waitFor({ state: "attached" });
    await press(page, "Fit the whole graph");
    await page.getByRole("button", { name: `+${REPORTS - 12} more downstream` }).click();
    await shows(page.locator(".fold"), `+${REPORTS - 62} more`);

    await press(page, "Fit the whole graph");
    await node(page, "revenue").locator(".toggle").click();
    assert.equal(await node(page, "scans").count(), 0);
    await node(page, "revenue").locator(".row", { hasText: "total" }).click();
    await lights(page, "amount", "cents", "expected", "price", "total");
    await page.locator(".lineage-notes summary").click();
    await page.getByRole("button", { name: "coupons → orders" }).click();
    await panel(page).getByText("Neither SQL nor columns").waitFor();
    assert.ok(await page.locator(".edge.selected .line.unresolved").count());

    const picture = () => page.locator(".diagram").textContent();
    const drawn = await picture();
    await page.reload();
    await settles(picture, drawn);
    await panel(page).getByRole("link", { name: "coupons" }).waitFor();
    assert.deepEqual(await audit(page, "a lit column"), []);
  });

  test("the keys move, expand and open an edge; the graph pans, zooms and exports", async (t) => {
    const page = await app.visitAs(t, ANA, `${TAB}&direction=up&depth=1`, { colorScheme: "dark" });
    await node(page, "revenue").waitFor();
    await page.getByLabel("Column", { exact: true }).press("Tab");
    await isFocused(page, "revenue");
    for (const name of ["nightly", "orders"]) {
      await page.keyboard.press("ArrowLeft");
      await isFocused(page, name);
    }
    await page.keyboard.press("Shift+ArrowLeft");
    await node(page, "tills").waitFor();
    await isFocused(page, "orders");
    await page.keyboard.press("Home");
    await page.keyboard.press("Enter");
    await panel(page).getByRole("button", { name: "nightly" }).press("Enter");
    await shows(panel(page).locator("pre"), SQL);
    await panel(page).getByText("Completed").waitFor();
    assert.deepEqual(await audit(page, "an edge, dark"), []);
    await page.keyboard.press("Escape");
    await isFocused(page, "revenue");

    const box = async () => (await node(page, "revenue").boundingBox()) ?? assert.fail();
    const { x, y, width } = await box();
    await page.mouse.move(x + 60, y + 20);
    await page.mouse.down();
    await page.mouse.move(x, y + 20, { steps: 3 });
    await page.mouse.up();
    assert.equal(Math.round(x - (await box()).x), 60);
    assert.equal(await panel(page).count(), 0);
    await settles(() => page.mouse.wheel(0, 100).then(async () => (await box()).width < width), true);

    const saving = page.waitForEvent("download");
    await press(page, "Export as SVG");
    const file = await readFile(await (await saving).path(), "utf8");
    const parse = (/** @type {string} */ text) =>
      new DOMParser().parseFromString(text, "image/svg+xml").documentElement.tagName;
    assert.equal(await page.evaluate(parse, file), "svg");
    assert.match(file, /<text[^>]*>tills<\/text>/);
    assert.doesNotMatch(file, /var\(|class=/);
  });

  test("a phone lists it, a viewer gets no SQL, and a column leads to its impact", async (t) => {
    const page = await app.visitAs(t, BEN, TAB, { viewport: PHONE });
    const upstream = page.getByRole("region", { name: "Upstream" });
    await shows(upstream.getByRole("link"), "orders", "coupons", "tills", "returns");
    await press(page, "Feeds revenue");
    await panel(page).getByText("Its SQL is shown only to").waitFor();
    assert.equal(await panel(page).locator("pre").count(), 0);
    assert.deepEqual(await audit(page, "the list"), []);

    await page.goto(`${entryPath(id("silver.orders"))}?column=amount`);
    await page.getByRole("link", { name: "What breaks if I drop it?" }).click();
    await page.getByText(`1–50 of ${REPORTS + 2}`).waitFor();
    await shows(page.locator(".hit .chip"), "total", "expected");
    await page.getByLabel("Name or owner").fill("Sam");
    await shows(hitNames(page), "revenue", "forecast");
    await page.getByRole("link", { name: "View 1" }).click();
    await shows(page.locator(".hit-facts > :last-child"), "2 steps");
    assert.deepEqual(await audit(page, "impact"), []);
    const saving = page.waitForEvent("download");
    await page.getByRole("link", { name: "Export CSV" }).click();
    const csv = await readFile(await (await saving).path(), "utf8");
    assert.ok(csv.includes("forecast") && !csv.includes("report_"));
  });

  test("a steward draws an edge with its columns, and removes it", async (t) => {
    const page = await app.visitAs(t, SAM, `${TAB}&direction=up&depth=1`);
    await press(page, "Add upstream");
    await pick(page, "Upstream entry", "rates");
    await press(page, "Add pair");
    await field(page, "Upstream column 1").fill("rate");
    await field(page, "Column here 1").fill("total");
    assert.deepEqual(await audit(page, "drawing an edge"), []);
    await submit(page, "Add");
    await node(page, "rates").locator(".name").click();
    await panel(page).getByRole("button", { name: "revenue" }).click();
    await shows(panel(page).locator(".pairs li"), "rate→total");
    await press(page, "Remove");
    await submit(page, "Remove");
    await settles(() => page.locator(".node").count(), 3);
  });

  test("an admin defines perimeters and the flows between them", async (t) => {
    const page = await app.visit(t, "/admin/perimeters");
    await signIn(page, app.catalog.adminToken);
    for (const [name, entry, flow] of [
      ["curated", "revenue", "Outside all perimeters"],
      ["landing", "tills", "curated"],
    ]) {
      await page.locator(name === "curated" ? ".empty" : ".perimeter").waitFor();
      await press(page, "New perimeter");
      await field(page, "Name").fill(name);
      await pick(page, "Entries", entry);
      await page.getByRole("checkbox", { name: flow }).check();
      await submit(page, "Create");
    }
    const chips = [REVENUE, "Outside all perimeters", id("bronze.tills"), "curated"];
    await shows(page.locator(".perimeter .chip"), ...chips);
    assert.deepEqual(await audit(page, "perimeters"), []);
    await press(page, "Delete landing");
    await submit(page, "Delete");
    await shows(page.locator(".perimeter .strong"), "curated");
  });
});
