CREATE OR REPLACE TABLE alder.silver.customers AS
SELECT c.customer_id,
       STRUCT(c.full_name, c.email, c.phone,
              STRUCT(a.street, a.city, a.postcode, a.country_code) AS home_address) AS contact,
       l.loyalty_tier, c.created_at
FROM alder.bronze.raw_customers c
LEFT JOIN alder.bronze.raw_addresses a USING (customer_id)
LEFT JOIN alder.bronze.raw_loyalty_accounts l USING (customer_id)
QUALIFY ROW_NUMBER() OVER (PARTITION BY c.customer_id ORDER BY c._loaded_at DESC) = 1;

CREATE OR REPLACE TABLE alder.silver.order_lines AS
SELECT order_id, line_number, sku, quantity,
       quantity * unit_price / 1.25 AS gross_sales,
       discount_amount,
       (quantity * unit_price - discount_amount) / 1.25 AS net_sales
FROM alder.bronze.raw_order_lines
WHERE quantity > 0;

CREATE OR REPLACE TABLE alder.silver.returns AS
SELECT * EXCEPT (created_at, _loaded_at)
FROM alder.bronze.raw_returns
WHERE refund_amount > 0;

CREATE OR REPLACE TABLE alder.gold.daily_sales AS
WITH refunds AS (
  SELECT order_id, sku, SUM(refund_amount) AS refund_amount
  FROM alder.silver.returns
  GROUP BY order_id, sku
)
SELECT DATE(o.ordered_at) AS trading_date, o.store_id, o.channel,
       SUM(l.gross_sales) AS gross_sales,
       SUM(l.discount_amount) AS discount_amount,
       SUM(r.refund_amount) AS refund_amount,
       SUM(l.net_sales - IFNULL(r.refund_amount, 0)) AS net_sales,
       SUM(l.quantity) AS units_sold,
       COUNT(DISTINCT o.order_id) AS order_count
FROM alder.silver.orders o
JOIN alder.silver.order_lines l ON l.order_id = o.order_id
LEFT JOIN refunds r ON r.order_id = l.order_id AND r.sku = l.sku
WHERE o.status != 'cancelled'
GROUP BY 1, 2, 3;

CREATE OR REPLACE VIEW alder.gold.weekly_trading_summary AS
SELECT d.fiscal_week, s.region,
       SUM(d.net_sales) AS net_sales,
       SUM(d.net_sales) / SUM(d.last_year.net_sales) - 1 AS lfl_growth,
       SUM(d.net_sales) / SUM(d.order_count) AS average_order_value
FROM alder.gold.daily_sales d
JOIN alder.gold.dim_store s USING (store_id)
GROUP BY 1, 2;
