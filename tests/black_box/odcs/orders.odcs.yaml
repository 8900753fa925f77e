apiVersion: v3.1.0
kind: DataContract
id: 7f3a-orders
name: Web orders
version: 1.10
status: active
domain: sales
tenant: Shop
description:
  purpose: Orders of the web shop, for Zoë's team.
  usage: |
    Report on it freely.
    Name the week.
  limitations: Not for contacting buyers.
  authoritativeDefinitions:
    - type: privacy-statement
      url: https://example.com/privacy
servers:
  - server: copy
    environment: dev
    type: postgresql
    host: dev.example.com
    database: shop
    schema: dev
  - server: main
    environment: prod
    type: postgresql
    host: db.example.com
    database: shop
    schema: public
schema:
  - name: Orders
    properties:
      - name: total
        logicalType: number
      - name: coupon
        classification: confidential
        quality:
          - metric: nullValues
            mustBe: 0
  - name: buyers
    physicalName: crm.buyers
  - name: baskets
    businessName: Open baskets
    description: Baskets that are not yet paid.
    dataGranularityDescription: One row for each basket.
    quality:
      - metric: rowCount
        mustBeGreaterThan: 0
    properties:
      - name: no
        physicalType: varchar(18)
        logicalType: string
        required: true
        primaryKey: true
        businessName: Basket number
      - name: Email address
        physicalName: email
        logicalType: string
        classification: Restricted
      - name: lines
        logicalType: array
        items:
          logicalType: object
          properties:
            - name: sku
              logicalType: string
              classification: pii
roles:
  - role: Analysts
    access: read
    description: For reporting.
    firstLevelApprovers: Olga
  - role: Loaders
    access: write
slaProperties:
  - property: latency
    value: 90
    unit: min
  - property: retention
    value: 3
    unit: y
team:
  members:
    - username: someone
      role: Owner
price:
  priceAmount: 9.95
