// A small invented catalog. Ana sees the shop and the glossary; Ben sees one payroll table.

export const ANA = "ana@example.com";
export const BEN = "ben@example.com";
export const NEWCOMER = "new@example.com";
export const SALES = "bigquery:shop.curated.sales";
export const SALARIES = "postgres:erp.payroll.salaries";
export const TERM = "glossary:retail.net_sales";
export const SHARDS = 230;

/** @param {string} id @param {object} [fields] */
export const table = (id, fields) => ({
  kind: "entry",
  source: "warehouse",
  id,
  type: "table",
  ...fields,
});

/** @param {string} principal @param {string} role @param {string} on */
export const grant = (principal, role, on) => ({ kind: "grant", principal, role, on });

/** @param {number} number */
export const shardName = (number) => `clicks_${String(number).padStart(3, "0")}`;

export const people = () => [
  { kind: "user", id: ANA, name: "Ana Ortiz" },
  { kind: "user", id: BEN, name: "Ben Okafor" },
  { kind: "user", id: NEWCOMER, name: "Noor Haddad" },
];

export const shop = () => [
  ...people(),
  { kind: "group", id: "finance", name: "Finance", members: [`user:${ANA}`] },
  { kind: "aspect_type", id: "retention", fields: [{ name: "days", type: "int" }] },
  {
    kind: "entry",
    id: TERM,
    type: "term",
    name: "Net sales",
    description: "Takings less returns.",
    synonyms: ["turnover"],
  },
  table(SALES, {
    description: "One row for each receipt line.",
    labels: { layer: "gold" },
    terms: [TERM],
    aspects: { retention: { days: 400 } },
    columns: [
      { name: "receipt_id", type: "STRING", mode: "REQUIRED" },
      {
        name: "buyer",
        type: "RECORD",
        fields: [
          {
            name: "email",
            type: "STRING",
            description: "Where the receipt goes.",
            classification: "Confidential",
          },
          { name: "city", type: "STRING" },
        ],
      },
    ],
  }),
  table("bigquery:shop.curated.sales_by_store", { type: "view", classification: "Internal" }),
  table("bigquery:shop.raw.tills", { classification: "Restricted" }),
  ...Array.from({ length: SHARDS }, (_, number) => table(`bigquery:shop.web.${shardName(number)}`)),
  table(SALARIES, { columns: [{ name: "sales_bonus", type: "numeric" }] }),
  { kind: "lineage", from: "bigquery:shop.raw.tills", to: SALES },
  { kind: "lineage", from: SALARIES, to: SALES },
  { kind: "lineage", from: SALES, to: "bigquery:shop.curated.sales_by_store" },
  grant("group:finance", "owner", "bigquery:shop.curated"),
  grant(`user:${ANA}`, "viewer", "bigquery:shop"),
  grant(`user:${ANA}`, "viewer", "glossary:retail"),
  grant(`user:${BEN}`, "reader", SALARIES),
];
