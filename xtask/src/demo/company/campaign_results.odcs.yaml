apiVersion: v3.1.0
kind: DataContract
id: alder-campaign-results
name: Campaign results
version: 2.1.0
status: active
domain: marketing
description:
  purpose: What each campaign and promotion cost, and what it brought in beyond the sales that we would have had anyway.
  usage: Compare campaigns on incremental sales, not on clicks.
  limitations: Advertising platforms restate the last three days. Agencies may see their own campaigns only.
servers:
  - server: production
    type: bigquery
    project: alder
    dataset: gold
schema:
  - name: campaign_performance
    properties:
      - { name: campaign_id, logicalType: string, required: true }
      - { name: spend, logicalType: number }
  - name: promotion_uplift
    properties:
      - { name: promotion_id, logicalType: integer, required: true }
      - { name: incremental_sales, logicalType: number }
roles:
  - role: Marketing
    access: read
    description: For those who plan or buy campaigns.
slaProperties:
  - { property: latency, value: 7, unit: d }
