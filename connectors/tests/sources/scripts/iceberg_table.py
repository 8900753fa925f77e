"""Writes the Iceberg table shop/sales below the folder given."""

import datetime
import decimal
import sys

import pyarrow as pa
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.transforms import DayTransform
from pyiceberg.types import StringType

catalog = SqlCatalog(
    "lake", uri="sqlite:///:memory:", warehouse=f"file://{sys.argv[1]}"
)
catalog.create_namespace("shop")
rows = pa.table(
    {
        "id": [1, 2, 3],
        "region": ["east", "west", "west"],
        "amount": pa.array([decimal.Decimal("1.50")] * 3, pa.decimal128(9, 2)),
        "sold_at": [datetime.datetime(2024, 5, 1, tzinfo=datetime.UTC)] * 3,
        "lines": [[{"sku": "a"}]] * 3,
    }
)
table = catalog.create_table(
    "shop.sales", rows.schema, properties={"comment": "Every sale"}
)
with table.update_spec() as spec:
    spec.add_identity("region")
table.append(rows)
table.append(rows)
table.delete("region = 'east'")
with table.update_schema() as schema:
    schema.add_column("channel", StringType(), doc="Where it was sold")
with table.update_spec() as spec:
    spec.add_field("sold_at", DayTransform())
