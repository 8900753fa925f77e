// A runner played through the jobs API, and the shop database that it finds.

/** @import { Catalog } from "./catalog.js" */

export const DATABASE = "postgres:shop";
export const ORDERS = `${DATABASE}.sales.orders`;
export const TABLES = ["customers", "order_lines", "products", "refunds", "stores"];

/** @param {number} hours */
const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();

const ORDER_DETAILS = {
  facts: [
    { name: "Partitioned by", value: "range of placed_at" },
    { name: "Comment", value: "<b>Loaded nightly</b>" },
  ],
  sql: "select order_id, customer_id, placed_at, total\nfrom staging.orders\nwhere not is_test",
  url: "https://console.example.com/shop/orders",
  suggested_owners: ["sales-data@example.com"],
  figures: {
    rows: 5_204_118_330,
    rows_are_estimated: true,
    bytes: 412_700_000_000,
    partitions: 36,
    modified: hoursAgo(3),
    snapshots: [{ id: "7310492218846021", at: hoursAgo(3), operation: "append" }],
    usage: {
      days: 30,
      queries: 1840,
      last: hoursAgo(1),
      users: [{ user: "ben@example.com", queries: 1211, last: hoursAgo(1) }],
    },
    tests: [
      { name: "unique", column: "order_id", outcome: "passed", at: hoursAgo(2) },
      { name: "not_null", column: "total", outcome: "failed", failures: 12, at: hoursAgo(2) },
    ],
  },
};

/** The database with its orders and these other tables. @param {string[]} tables */
export const shopDatabase = (tables = TABLES) => [
  { entry: { id: DATABASE, type: "database" } },
  { entry: { id: `${DATABASE}.sales`, type: "schema" }, details: { url: "javascript:void 0" } },
  {
    entry: {
      id: ORDERS,
      type: "table",
      description: "One row for each order, from the tills and the web shop.",
      columns: [
        { name: "order_id", type: "bigint", labels: { key: "primary" } },
        { name: "customer_id", type: "bigint", labels: { references: "sales.customers.id" } },
        { name: "placed_at", type: "timestamptz", labels: { partition: "range" } },
        { name: "total", type: "numeric", description: "With tax, in euros." },
      ],
    },
    details: ORDER_DETAILS,
  },
  ...tables.map((name) => ({ entry: { id: `${DATABASE}.sales.${name}`, type: "table" } })),
];

export class Runner {
  #catalog;
  #token;

  /** @param {Catalog} catalog @param {string} token */
  constructor(catalog, token) {
    this.#catalog = catalog;
    this.#token = token;
  }

  /** @param {string} path @param {object} content */
  #post(path, content) {
    return this.#catalog.call("POST", `/jobs/${path}`, JSON.stringify(content), this.#token);
  }

  declare() {
    const place = "postgres://db.example.com:5432/shop";
    return this.#post("declare", { name: "shop", kind: "PostgreSQL", place, schedule: "@hourly" });
  }

  /**
   * Does the crawl that is queued.
   * @param {object[]} found
   * @param {object[]} [problems]
   */
  async crawl(found, problems = []) {
    const sources = [{ source: "shop", next: hoursAgo(-0.7) }];
    const { crawl, attempt } = (await this.#post("lease", { sources, seconds: 60 })).job;
    await this.#post(`${crawl}/report`, { attempt, found, problems });
    await this.#post(`${crawl}/end`, { attempt, ending: { listed: "everything" } });
  }
}
