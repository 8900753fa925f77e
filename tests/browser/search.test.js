import assert from "node:assert/strict";
import { test } from "node:test";
import {
  PHONE,
  heading,
  hitNames,
  searchBox,
  settles,
  shows,
  total,
  useApp,
} from "./support/app.js";
import { ANA, SHARDS, shardName, shop } from "./support/shop.js";

const app = useApp(shop);

test("the address restores the text, filters and order", async (t) => {
  const page = await app.visitAs(t, ANA, "/search");
  await searchBox(page).pressSequentially("sales");
  await page.waitForURL(/q=sales/);
  await page.getByRole("checkbox", { name: /^Table/ }).check();
  await page.getByRole("checkbox", { name: /^View/ }).check();
  await page.getByLabel("Sort by").selectOption("name");
  await shows(hitNames(page), "sales", "sales_by_store");

  await page.reload();
  await shows(hitNames(page), "sales", "sales_by_store");
  assert.equal(await searchBox(page).inputValue(), "sales");
  assert.equal(await page.getByLabel("Sort by").inputValue(), "name");
  await page.getByRole("button", { name: "Remove filter Type Table" }).click();
  await shows(hitNames(page), "sales_by_store");
});

test("a run of typing is one step in the history", async (t) => {
  const page = await app.visitAs(t, ANA, "/search?q=tills");
  await shows(hitNames(page), "tills");
  await searchBox(page).selectText();
  await searchBox(page).pressSequentially("store", { delay: 120 });
  await shows(hitNames(page), "sales_by_store");
  await page.waitForURL(/q=store/);
  await page.goBack();
  await shows(hitNames(page), "tills");
  assert.equal(await searchBox(page).inputValue(), "tills");
});

test("Back returns to the result that was opened", async (t) => {
  const page = await app.visitAs(t, ANA, "/search?q=clicks&sort=name");
  await page.getByRole("link", { name: shardName(22) }).click();
  await shows(heading(page), shardName(22));
  await page.goBack();
  await shows(page.locator(".hit :focus"), shardName(22));
  assert.ok((await page.evaluate(() => scrollY)) > 0);
});

test("a slow answer never replaces a newer one", async (t) => {
  const page = await app.visitAs(t, ANA, "/search");
  /** @type {import("playwright-core").Route[]} */
  const held = [];
  await page.route(/\/api\/v1\/search\?q=clicks/, (route) => void held.push(route));
  await searchBox(page).fill("clicks");
  await settles(() => held.length, 1);
  await searchBox(page).fill("tills");
  await shows(hitNames(page), "tills");
  await Promise.all([page.waitForEvent("requestfinished"), held[0].continue()]);
  await page.evaluate(
    () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
  );
  assert.deepEqual(await hitNames(page).allTextContents(), ["tills"]);
});

test("paging reaches every result once, and leads back", async (t) => {
  const page = await app.visitAs(t, ANA, "/search?q=clicks&sort=name");
  await shows(total(page), `${SHARDS} results`);
  const all = Array.from({ length: SHARDS }, (_, number) => shardName(number));
  for (let at = 0; at < SHARDS; at += 25) {
    if (at > 0) await page.getByRole("link", { name: "Next" }).click();
    await shows(hitNames(page), ...all.slice(at, at + 25));
  }
  assert.equal(await page.getByRole("link", { name: "Next" }).count(), 0);
  await page.getByRole("link", { name: "Previous" }).click();
  await shows(page.locator(".pager span"), `201–225 of ${SHARDS}`);
  await page.reload();
  await shows(hitNames(page), ...all.slice(200, 225));
});

test("a hit names the column that matched, and leads to it", async (t) => {
  const page = await app.visitAs(t, ANA, "/search?q=email");
  await shows(page.locator(".hit mark"), "email");
  await page.getByRole("link", { name: "Column buyer.email" }).click();
  await shows(page.locator(".column-name code"), "buyer", "email");
});

test("a typo is corrected, and bad syntax is pointed at", async (t) => {
  const page = await app.visitAs(t, ANA, "/search?q=reciept");
  await shows(page.locator(".correction strong"), "receipt");
  await searchBox(page).fill("sales updatetime>soon");
  await page
    .getByRole("alert")
    .getByText(/character \d+/)
    .waitFor();
  assert.match(await page.locator(".fault mark").innerText(), /^[us]$/);
});

test("every example in the syntax help is a valid search", async (t) => {
  const page = await app.visitAs(t, ANA, "/search");
  await page.getByRole("button", { name: "Syntax" }).click();
  await page.locator(".syntax").waitFor();
  for (const example of await page.locator(".syntax code").allTextContents()) {
    await app.catalog.call("GET", `/search?q=${encodeURIComponent(example)}`);
  }
  await page.getByRole("link", { name: "domain=sales layer=gold" }).click();
  await settles(() => searchBox(page).inputValue(), "domain=sales layer=gold");
});

test("slash and the arrows lead from any page to a result", async (t) => {
  const page = await app.visitAs(t, ANA, "/browse");
  await page.keyboard.press("/");
  await searchBox(page).and(page.locator(":focus")).waitFor();
  await page.keyboard.type("name:sales -type=term");
  await shows(hitNames(page), "sales", "sales_by_store");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await shows(heading(page), "sales_by_store");
});

test("a lost connection is explained and can be retried", async (t) => {
  const page = await app.visitAs(t, ANA, "/search?q=tills");
  await shows(hitNames(page), "tills");
  await page.context().setOffline(true);
  await searchBox(page).fill("store");
  await page.getByText("The catalog cannot be reached").waitFor();
  await page.context().setOffline(false);
  await page.getByRole("button", { name: "Try again" }).click();
  await shows(hitNames(page), "sales_by_store");
});

test("on a phone the facets are in a sheet", async (t) => {
  const page = await app.visitAs(t, ANA, "/search?q=sales", { viewport: PHONE });
  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByRole("dialog").getByRole("checkbox", { name: /^View/ }).check();
  await page.getByRole("button", { name: "Show 1 result" }).click();
  await shows(hitNames(page), "sales_by_store");
});
