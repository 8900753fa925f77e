// The app in Chromium. Every page is watched: a console error, an uncaught exception or a breach
// of the content security policy fails the test that opened it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { Catalog } from "./catalog.js";

/** @import { TestContext } from "node:test" */
/** @import { Browser, BrowserContextOptions, Locator, Page } from "playwright-core" */

export const PHONE = { width: 390, height: 844 };
const PATIENCE_MS = 20_000;

export function launch() {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"));
  const executablePath =
    process.env.CAIRN_CHROMIUM ?? process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "Chromium is not on PATH; name it in CAIRN_CHROMIUM");
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath, args });
}

/**
 * Gives the tests of a file or suite one catalog of these records, and one browser.
 * @param {() => object[]} records
 * @param {Record<string, string>} [settings]
 */
export const useApp = (records, settings) => useCatalog(() => Catalog.start(settings), records);

/**
 * @param {() => Promise<Catalog>} start
 * @param {() => object[]} [records]
 */
export function useCatalog(start, records = () => []) {
  /** @type {Browser} */
  let browser;
  const app = {
    catalog: new Catalog(),

    /**
     * Opens an address in a browser profile of its own, signed out.
     * @param {TestContext} test
     * @param {string} path
     * @param {BrowserContextOptions} [options]
     */
    async visit(test, path, options) {
      const viewport = { width: 1360, height: 850 };
      const context = await browser.newContext({ baseURL: app.catalog.url, viewport, ...options });
      context.setDefaultTimeout(PATIENCE_MS);
      const page = await context.newPage();
      const faults = watch(page);
      test.after(async () => {
        await context.close();
        assert.deepEqual(faults, []);
      });
      await page.goto(path);
      return page;
    },

    /**
     * Opens an address and signs in there with a token.
     * @param {TestContext} test
     * @param {string} user
     * @param {string} path
     * @param {BrowserContextOptions} [options]
     */
    async visitAs(test, user, path, options) {
      const page = await app.visit(test, path, options);
      await signIn(page, (await app.catalog.token(user)).token);
      return page;
    },
  };
  before(async () => {
    app.catalog = await start();
    await app.catalog.import(records());
    browser = await launch();
  });
  after(() => Promise.all([browser?.close(), app.catalog.stop()]));
  return app;
}

/** @param {Page} page */
function watch(page) {
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => {
    // Chromium logs each call that the API refuses or that is made offline; the app handles those.
    const refused =
      /status of 4\d\d/.test(message.text()) && message.location().url.includes("/api/");
    const offline = message.text().includes("ERR_INTERNET_DISCONNECTED");
    if (message.type() === "error" && !refused && !offline) faults.push(message.text());
  });
  return faults;
}

/** @param {Page} page @param {string} token */
export async function signIn(page, token) {
  await page.getByLabel("Access token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("navigation", { name: "Main" }).waitFor();
}

/**
 * Waits until `read` gives `expected`.
 * @template T
 * @param {() => T | Promise<T>} read
 * @param {T} expected
 */
export async function settles(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

/** @param {Locator} locator @param {string[]} expected */
export const shows = (locator, ...expected) => settles(() => locator.allTextContents(), expected);

/** @param {string} id */
export const entryPath = (id) => `/entries/${encodeURIComponent(id)}`;

/** @param {Page} page */
export const heading = (page) => page.getByRole("heading", { level: 1 });

/** @param {Page} page */
export const hitNames = (page) => page.locator(".hit .row-link");

/** @param {Page} page */
export const total = (page) => page.locator(".total");

/** @param {Page} page */
export const searchBox = (page) => page.getByRole("searchbox", { name: "Search", exact: true });
