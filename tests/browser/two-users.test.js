// The main job: two people sign in, search, filter and open a table, and each sees only their own.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { entryPath, heading, hitNames, searchBox, shows, total, useApp } from "./support/app.js";
import { ANA, BEN, grant, people, table } from "./support/shop.js";

/** @typedef {{system: string, path: string[], description?: string, columns: {name: string}[]}} Table */

const CORPUS = new URL("../../../shared/corpus/real-catalog/tables.jsonl.gz", import.meta.url);

/** @param {string} system @param {string[]} path */
function idOf(system, path) {
  const quote = (/** @type {string} */ segment) =>
    /^[\w-]+$/.test(segment) ? segment : `\`${segment.replaceAll("`", "``")}\``;
  return `${system}:${path.map(quote).join(".")}`;
}

/**
 * Ana is granted every BigQuery project and Ben every Snowflake database.
 * @param {Table[]} tables
 * @param {string} name the name of a table in both systems
 */
function eachSeesTheirOwn(tables, name) {
  const users = [
    { user: ANA, system: "bigquery", label: "BigQuery" },
    { user: BEN, system: "snowflake", label: "Snowflake" },
  ];
  const app = useApp(() => [
    ...people(),
    ...tables.map(({ system, path, description, columns }) =>
      table(idOf(system, path), { description, columns }),
    ),
    ...users.flatMap(({ user, system }) => {
      const roots = tables
        .filter((one) => one.system === system)
        .map((one) => idOf(system, one.path.slice(0, 1)));
      return [...new Set(roots)].map((root) => grant(`user:${user}`, "viewer", root));
    }),
  ]);

  for (const { user, system, label } of users) {
    test(`${user} sees ${label} and nothing else`, async (t) => {
      const isNamesake = (/** @type {Table} */ one) => one.path.at(-1)?.toLowerCase() === name;
      const own = tables.filter((one) => one.system === system);
      const theirs = tables.find((one) => one.system !== system && isNamesake(one));
      assert.ok(theirs);

      const page = await app.visit(t, await app.catalog.signInLink(user));
      await page.getByRole("combobox").fill(name);
      await page.keyboard.press("Enter");
      await page.getByRole("checkbox", { name: /^Table/ }).check();
      await page.locator("[aria-busy=false] .hits").waitFor();
      await shows(page.getByRole("group", { name: "System" }).locator("label .truncate"), label);
      const links = await hitNames(page).evaluateAll((all) =>
        all.map((link) => link.getAttribute("href") ?? ""),
      );
      assert.ok(
        links.length > 0 && links.every((href) => href.startsWith(`/entries/${system}%3A`)),
        String(links),
      );

      await hitNames(page).first().click();
      const id = await page.locator(".entry-id code").textContent();
      const opened = own.find((one) => idOf(system, one.path) === id);
      assert.ok(opened && isNamesake(opened), `${id} is not a table named ${name}`);
      await shows(page.locator(".column-name code").first(), opened.columns[0].name);

      await page.goBack();
      await searchBox(page).fill("");
      await shows(total(page), `${own.length.toLocaleString("en")} results`);

      const pageAt = async (/** @type {string} */ id) => {
        await page.goto(entryPath(id));
        await shows(heading(page), "Not found");
        return page.locator("main").innerHTML();
      };
      assert.equal(
        await pageAt(idOf(theirs.system, theirs.path)),
        await pageAt("bigquery:no.such.table"),
      );
    });
  }
}

describe("an invented catalog", () => {
  const paths = [
    ["shop", "sales", "orders"],
    ["shop", "sales", "order_lines"],
    ["hr", "staff", "contracts"],
  ];
  const tablesOf = (/** @type {string} */ system) =>
    paths.map((path) => ({ system, path, columns: [{ name: `${system}_key` }] }));
  eachSeesTheirOwn(["bigquery", "snowflake", "postgres"].flatMap(tablesOf), "orders");
});

describe(
  "the real tables",
  { skip: !existsSync(CORPUS) && "skipped: the corpus is absent" },
  () => {
    const lines = gunzipSync(readFileSync(CORPUS)).toString().trim().split("\n");
    assert.equal(lines.length, 3793);
    eachSeesTheirOwn(
      lines.map((line) => JSON.parse(line)),
      "variants",
    );
  },
);
