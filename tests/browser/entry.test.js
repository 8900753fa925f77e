import assert from "node:assert/strict";
import { test } from "node:test";
import {
  PHONE,
  entryPath,
  heading,
  hitNames,
  searchBox,
  settles,
  shows,
  useApp,
} from "./support/app.js";
import { ANA, SALES, shop, table } from "./support/shop.js";

const WIDE = "bigquery:shop.raw.wide";
const LONG_TEXT = `${"A description that goes on. ".repeat(100)}The end.`;
const MARKUP = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`;
const ODD_NAME = `${MARKUP} 100%41 \\ ? # &`;
const ODD = `bigquery:shop.raw.\`${ODD_NAME}\``;

/** 10,000 columns, 15 of them one inside the other. */
function wideColumns() {
  /** @type {object} */
  let nested = { name: "deepest", type: "STRING", description: LONG_TEXT };
  for (let level = 14; level > 0; level--)
    nested = { name: `level_${level}`, type: "RECORD", fields: [nested] };
  return [
    nested,
    ...Array.from({ length: 9985 }, (_, number) => ({ name: `measure_${number}`, type: "FLOAT" })),
  ];
}

const app = useApp(() => [
  ...shop(),
  table(WIDE, { columns: wideColumns() }),
  table(ODD, {
    description: MARKUP,
    labels: { note: MARKUP },
    columns: [{ name: MARKUP, type: MARKUP, description: MARKUP }],
  }),
]);

for (const viewport of [{ width: 1280, height: 720 }, PHONE]) {
  test(`the three questions are answered above the fold at ${viewport.width} pixels`, async (t) => {
    const page = await app.visitAs(t, ANA, entryPath(SALES), { viewport });
    await shows(page.locator(".answer"), "Finance", "Confidential", "No checks yet");
    await shows(
      page.getByRole("region", { name: "Sensitivity" }).locator("p"),
      "Raised by 1 column",
    );
    const box = await page.locator(".answers").boundingBox();
    assert.ok(box && box.y + box.height <= viewport.height);
  });
}

test("an entry leads to its visible neighbours, and a term to its data", async (t) => {
  const page = await app.visitAs(t, ANA, entryPath(SALES));
  await page.getByRole("link", { name: "Lineage" }).click();
  await page.getByRole("link", { name: "List" }).click();
  await page.reload();
  await shows(page.getByRole("region", { name: "Upstream" }).getByRole("link"), "tills");
  await shows(page.getByRole("region", { name: "Downstream" }).getByRole("link"), "sales_by_store");
  await page.getByRole("link", { name: "Schema" }).click();
  await page.getByRole("link", { name: "Net sales" }).click();
  await page.getByRole("link", { name: "turnover" }).waitFor();
  await shows(hitNames(page), "sales");
});

test("the id can be copied", async (t) => {
  const page = await app.visitAs(t, ANA, entryPath(SALES), {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await page.getByRole("button", { name: "Copy id" }).click();
  await page.getByText("Copied").waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), SALES);
});

test("10,000 columns scroll, fold and filter with few rows in the document", async (t) => {
  const page = await app.visitAs(t, ANA, entryPath(WIDE));
  const names = page.locator(".column-name code");
  const reaches = async (/** @type {string} */ name) => {
    await names.getByText(name, { exact: true }).waitFor();
    assert.ok((await names.count()) < 100);
  };
  await page.getByText("10,000 columns").waitFor();
  await reaches("deepest");
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight / 2));
  await reaches("measure_4980");
  await page.getByRole("treegrid").focus();
  await page.keyboard.press("End");
  await reaches("measure_9983");
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowLeft");
  await settles(async () => (await names.allTextContents()).slice(0, 2), ["level_1", "measure_0"]);

  await page.getByLabel("Filter columns").fill("deepest");
  await page.getByText("1 of 10,000 columns").waitFor();
  await settles(() => names.count(), 15);
  await names.last().click();
  await page.waitForURL(/column=level_1/);
  await page.reload();
  await shows(page.getByRole("region", { name: "Column details" }).locator(".prose"), LONG_TEXT);
  assert.equal(await names.count(), 15);
});

test("markup and URL characters stay text, in the page and in the address", async (t) => {
  const page = await app.visitAs(t, ANA, "/search");
  const staysText = async () =>
    assert.equal(await page.locator("main img, main script").count(), 0);
  await searchBox(page).fill("onerror 100%41");
  await page.waitForURL(/onerror/);
  await page.reload();
  await settles(() => searchBox(page).inputValue(), "onerror 100%41");
  await searchBox(page).fill("onerror");
  await shows(hitNames(page), ODD_NAME);
  await staysText();

  await hitNames(page).click();
  await shows(heading(page), ODD_NAME);
  await page.reload();
  await page.locator(".column-name code").click();
  await shows(page.locator(".prose"), MARKUP, MARKUP);
  await staysText();
  assert.equal(await page.title(), `${ODD_NAME} · Cairn`);
});
