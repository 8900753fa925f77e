import assert from "node:assert/strict";
import { test } from "node:test";
import { heading, settles, shows, useApp } from "./support/app.js";
import { ANA, BEN, SHARDS, shardName, shop } from "./support/shop.js";

const app = useApp(shop);

test("quick-open opens an entry by keyboard, even when Enter outruns the answer", async (t) => {
  const page = await app.visitAs(t, ANA, "/browse");
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").and(page.locator(":focus")).waitFor();
  await page.keyboard.type("sales_by_st");
  await page.keyboard.press("Enter");
  await shows(heading(page), "sales_by_store");
  assert.equal(await page.getByRole("dialog").count(), 0);
});

test("closing quick-open returns the focus", async (t) => {
  const page = await app.visitAs(t, ANA, "/browse");
  await page.getByRole("tree").focus();
  await page.keyboard.press("Control+k");
  await page.getByRole("option", { name: /Home/ }).waitFor();
  await page.keyboard.press("Escape");
  await settles(() => page.evaluate(() => document.activeElement?.role), "tree");
});

test("the tree is walked by keyboard", async (t) => {
  const page = await app.visitAs(t, ANA, "/browse");
  await page.getByRole("treeitem", { name: "shop" }).waitFor();
  await page.getByRole("tree").focus();
  for (const [key, at, opened] of [
    ["ArrowDown", "shop"],
    ["ArrowRight", "shop", "curated"],
    ["ArrowRight", "curated"],
    ["ArrowDown", "raw"],
    ["ArrowLeft", "shop"],
    ["ArrowDown", "curated"],
    ["Enter", "curated", "sales_by_store"],
    ["ArrowDown", "sales"],
  ]) {
    await page.keyboard.press(key);
    await shows(page.locator(".tree .cursor .truncate"), at);
    if (opened) await page.getByRole("treeitem", { name: opened }).waitFor();
  }
  await page.keyboard.press("Enter");
  await shows(heading(page), "sales");
});

test("the address restores the tree, which reads a large dataset a page at a time", async (t) => {
  const page = await app.visitAs(t, ANA, "/browse?in=bigquery%3Ashop.web");
  await shows(page.getByRole("treeitem", { selected: true }).locator(".truncate"), "web");
  await shows(page.locator(".pager span"), `1–100 of ${SHARDS}`);
  await page.getByRole("treeitem", { name: `Show more (${SHARDS - 200} left)` }).click();
  await page.getByRole("treeitem", { name: shardName(SHARDS - 1) }).waitFor();
  assert.equal(await page.getByRole("treeitem", { name: /^clicks/ }).count(), SHARDS);
});

test("the way to a shared table is bare names, which cannot be opened", async (t) => {
  const page = await app.visitAs(t, BEN, "/browse");
  await page.getByRole("treeitem", { name: "erp (name only)" }).click();
  await page.getByRole("treeitem", { name: "payroll (name only)" }).click();
  await shows(heading(page), "payroll");
  assert.equal(await page.getByRole("link", { name: /^Open/ }).count(), 0);
  await page.getByRole("link", { name: "salaries" }).click();
  await shows(page.locator(".breadcrumb li"), "PostgreSQL", "erp", "payroll");
  await shows(page.locator(".breadcrumb a"), "PostgreSQL");
});
