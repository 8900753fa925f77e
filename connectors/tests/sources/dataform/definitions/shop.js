declare({ database: "shop-raw", schema: "pos", name: "orders", description: "From the tills" });

publish("clean_orders", { type: "view" }).query((ctx) => `SELECT * FROM ${ctx.ref("orders")}`);

publish("sales", {
  type: "incremental",
  description: "One row a sale",
  tags: ["daily"],
  columns: {
    id: "The receipt's number",
    buyer: { description: "Who paid", columns: { email: { description: "Where to write", tags: ["pii"] } } },
  },
  bigquery: { partitionBy: "DATE(sold_at)", clusterBy: ["shop"], labels: { layer: "gold" } },
  assertions: { uniqueKey: ["id"], nonNull: ["id"] },
}).query((ctx) => `SELECT * FROM ${ctx.ref("clean_orders")}`);

publish("totals", { type: "view", materialized: true }).query(
  (ctx) => `SELECT COUNT(*) AS sales FROM ${ctx.ref("sales")}`,
);

publish("retired", { type: "table", disabled: true }).query("SELECT 1 AS one");

operate("prepare").dependencies("totals").queries("SELECT 1");

operate("forecast")
  .hasOutput(true)
  .dependencies("prepare")
  .queries((ctx) => `CREATE OR REPLACE TABLE ${ctx.self()} AS SELECT * FROM ${ctx.ref("sales")}`);

publish("report", { type: "table", dependencies: ["no_refunds"] }).query(
  (ctx) => `SELECT * FROM ${ctx.ref("forecast")}`,
);

assert("no_refunds").query((ctx) => `SELECT * FROM ${ctx.ref("sales")} WHERE amount < 0`);
