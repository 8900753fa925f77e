import assert from "node:assert/strict";
import { test } from "node:test";
import {
  entryPath,
  heading,
  searchBox,
  settles,
  shows,
  signIn,
  total,
  useApp,
} from "./support/app.js";
import { ANA, BEN, NEWCOMER, SALES, people, shop } from "./support/shop.js";

const SIGN_IN = "Sign in to your data catalog";
const demoAccount = { user: BEN, name: "Ben Okafor", title: "Analyst", about: "Sees payroll." };
const app = useApp(people, { CAIRN_DEMO_ACCOUNTS: JSON.stringify([demoAccount]) });

test("an empty catalog tells an admin how to import, and others that nothing is shared", async (t) => {
  const admin = await app.visitAs(t, "admin", "/");
  assert.match(await admin.locator(".snippet").innerText(), /cairn import/);
  await app.catalog.import(shop());
  const newcomer = await app.visitAs(t, NEWCOMER, "/");
  await shows(newcomer.locator(".empty h2"), "Nothing is shared with you yet");
});

test("a one-time link works once and leaves the address", async (t) => {
  const link = await app.catalog.signInLink(ANA);
  const first = await app.visit(t, link);
  await first.getByRole("button", { name: "Account: Ana Ortiz" }).waitFor();
  assert.equal(first.url(), `${app.catalog.url}/`);

  const second = await app.visit(t, link);
  await second.getByRole("alert").waitFor();
  await shows(heading(second), SIGN_IN);
  assert.equal(second.url(), `${app.catalog.url}/sign-in`);
});

test("a wrong token is refused, and the right one lands on the page that was asked for", async (t) => {
  const page = await app.visit(t, entryPath(SALES));
  await page.getByLabel("Access token").fill("not-a-token");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").waitFor();
  await signIn(page, (await app.catalog.token(ANA)).token);
  await shows(heading(page), "sales");
});

test("a session that ends leads to sign-in, and then back to the same search", async (t) => {
  const page = await app.visit(t, "/search");
  await signIn(page, (await app.catalog.token(ANA)).token);
  await total(page).getByText("results").waitFor();
  await page.context().clearCookies();
  await searchBox(page).fill("tills");
  await page.getByText("Your session has ended").waitFor();
  await signIn(page, (await app.catalog.token(ANA)).token);
  await shows(total(page), "1 result");
});

test("signing out ends the session and leaves nothing for the next user", async (t) => {
  const page = await app.visitAs(t, ANA, entryPath(SALES));
  await page.getByRole("navigation", { name: "Recently viewed" }).waitFor();
  await page.getByRole("button", { name: /^Account/ }).click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await shows(heading(page), SIGN_IN);
  assert.equal((await (await page.request.get("/api/v1/session")).json()).me, null);

  await page.getByRole("button", { name: /Ben Okafor/ }).click();
  await shows(page.locator(".hit .row-link"), "salaries");
  assert.equal(await page.getByRole("navigation", { name: "Recently viewed" }).count(), 0);
});

test("the theme is remembered, and applies before the app has started", async (t) => {
  const page = await app.visitAs(t, ANA, "/", { colorScheme: "light" });
  const background = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: /^Account/ }).click();
  await page.getByRole("radio", { name: "Dark" }).check();
  const dark = await background();
  assert.notEqual(dark, light);

  await page.route("**/*.wasm", () => {});
  await page.reload({ waitUntil: "commit" });
  await page.locator("#splash").waitFor();
  await settles(background, dark);
});
