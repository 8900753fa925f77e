// The shop with people who look after it. Sam and Kim steward the curated tables and the glossary.

import { SALES, TERM, grant, shop, table } from "./shop.js";

/** @import { Page } from "playwright-core" */

export const SAM = "sam@example.com";
export const KIM = "kim@example.com";
export const READER = "reader@example.com";
export const REFUNDS = "bigquery:shop.curated.refunds";
export const LEDGER = "bigquery:shop.curated.ledger";
export const GLOSSARY = "glossary:retail";

const CONTRACT = {
  kind: "aspect_type",
  id: "contract",
  name: "Data contract",
  fields: [
    { name: "version", type: "int", required: true },
    { name: "tier", type: "enum", values: ["gold", "silver", "tin"], deprecated_values: ["tin"] },
    { name: "signed", type: "bool" },
    { name: "due", type: "datetime" },
    { name: "fax", type: "string", deprecated: "Nobody has one." },
    {
      name: "contacts",
      type: "array",
      items: {
        type: "record",
        fields: [
          { name: "team", type: "string", required: true },
          { name: "page", type: "string", format: "url" },
        ],
      },
    },
    { name: "limits", type: "map", items: { type: "double" } },
  ],
};

export const stewarded = () => [
  ...shop(),
  { kind: "user", id: SAM, name: "Sam Reyes" },
  { kind: "user", id: KIM, name: "Kim Larsen" },
  { kind: "user", id: READER, name: "Rita Bose" },
  CONTRACT,
  { kind: "entry", id: GLOSSARY, type: "glossary", name: "Retail" },
  { kind: "entry", id: `${GLOSSARY}.buyer`, type: "term", name: "Buyer", synonyms: ["client"] },
  { kind: "entry", id: TERM, status: "approved" },
  table(REFUNDS, {
    description: "Money given back.",
    columns: [
      { name: "client", type: "STRING" },
      { name: "turnover", type: "NUMERIC" },
    ],
  }),
  table(LEDGER, { columns: [{ name: "amount", type: "NUMERIC", terms: [TERM] }] }),
  ...[SAM, KIM].flatMap((user) => [
    grant(`user:${user}`, "viewer", "bigquery:shop"),
    grant(`user:${user}`, "steward", "bigquery:shop.curated"),
    grant(`user:${user}`, "steward", GLOSSARY),
  ]),
  ...[SALES, LEDGER, GLOSSARY].map((id) => grant(`user:${READER}`, "viewer", id)),
];

/** @param {Page} page @param {string} name */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @param {Page} page @param {string} label */
export const field = (page, label) => page.locator("form").getByLabel(label, { exact: true });

/** @param {Page} page @param {string} label @param {string} name */
export async function pick(page, label, name) {
  await field(page, label).fill(name);
  await page.getByRole("option", { name: new RegExp(`^${name}`) }).click();
}

/** Presses a form's button, and waits for the form to close. @param {Page} page @param {string} name */
export async function submit(page, name) {
  await page.locator("form.form").getByRole("button", { name, exact: true }).click();
  await page.locator("form.form").waitFor({ state: "detached" });
}
