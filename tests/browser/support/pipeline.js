// An invented pipeline: tills → orders → (a job) → revenue → 70 reports, with a cycle at the side.

import { ANA, BEN, grant, people, table } from "./shop.js";

export const SAM = "sam@example.com";
export const REPORTS = 70;

/** @param {string} name */
export const id = (name) => `bigquery:shop.${name}`;
export const REVENUE = id("gold.revenue");
export const SQL = "select day, sum(amount) as total from shop.silver.orders group by day";

/** @param {string} name @param {string[]} columns @param {object} [fields] */
const withColumns = (name, columns, fields) =>
  table(id(name), { columns: columns.map((name) => ({ name, type: "STRING" })), ...fields });

/** @param {string} from @param {string} to @param {Record<string, string>} [pairs] */
const edge = (from, to, pairs = {}) => ({
  kind: "lineage",
  from: id(from),
  to: id(to),
  columns: Object.entries(pairs).map(([from, to]) => ({ from, to })),
});

const reports = Array.from({ length: REPORTS }, (_, at) => `reports.report_${at + 10}`);

export const pipeline = () => [
  ...people(),
  { kind: "user", id: SAM, name: "Sam Reyes" },
  withColumns("bronze.scans", ["cents"], { labels: { layer: "bronze" } }),
  withColumns("bronze.tills", ["price", "at"], { classification: "Restricted" }),
  withColumns("bronze.coupons", ["code"]),
  withColumns("bronze.rates", ["rate"]),
  withColumns("silver.orders", ["amount", "day"], { labels: { layer: "silver" } }),
  withColumns("silver.returns", ["amount"]),
  withColumns("gold.revenue", ["day", "total"], {
    labels: { layer: "gold" },
    classification: "Internal",
  }),
  withColumns("gold.forecast", ["expected"], { type: "view" }),
  ...reports.map((name) => table(id(name), { type: "dashboard" })),
  edge("bronze.scans", "bronze.tills", { cents: "price" }),
  edge("bronze.tills", "silver.orders", { price: "amount", at: "day" }),
  edge("bronze.coupons", "silver.orders"),
  edge("silver.orders", "silver.returns", { day: "amount" }),
  edge("silver.returns", "silver.orders", { amount: "day" }),
  edge("gold.revenue", "gold.forecast", { total: "expected" }),
  ...reports.map((name) => edge("gold.forecast", name)),
  grant(`user:${ANA}`, "reader", "bigquery:shop"),
  grant(`user:${BEN}`, "viewer", "bigquery:shop"),
  grant(`user:${SAM}`, "owner", id("gold")),
  grant(`user:${SAM}`, "viewer", "bigquery:shop"),
];

const producer = "https://example.com/scheduler";
const schemaURL = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent";
const facet = { _producer: producer, _schemaURL: schemaURL };
const ORDERS = { namespace: "bigquery", name: "shop.silver.orders" };

/** The run of the job that makes revenue from orders. */
export const nightlyRun = () => ({
  eventType: "COMPLETE",
  eventTime: new Date().toISOString(),
  producer,
  schemaURL,
  run: { runId: "0195d1a0-0000-7000-8000-000000000001" },
  job: { namespace: "scheduler", name: "nightly", facets: { sql: { ...facet, query: SQL } } },
  inputs: [ORDERS],
  outputs: [
    {
      namespace: "bigquery",
      name: "shop.gold.revenue",
      facets: {
        columnLineage: {
          ...facet,
          fields: {
            day: { inputFields: [{ ...ORDERS, field: "day" }] },
            total: { inputFields: [{ ...ORDERS, field: "amount" }] },
          },
        },
      },
    },
  ],
});
