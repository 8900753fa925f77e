"""Writes Parquet files and Delta checkpoints below the folder given."""

import datetime
import json
import pathlib
import sys

import pyarrow as pa
import pyarrow.parquet as pq

top = pathlib.Path(sys.argv[1])


def write(path, table):
    (top / path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, top / path)


moment = datetime.datetime(2024, 5, 1, tzinfo=datetime.UTC)
kinds = {
    "day": [moment.date()],
    "time": [moment.time()],
    "local": [moment.replace(tzinfo=None)],
    "instant": [moment],
    "key": pa.array([bytes(16)], pa.uuid()),
    "extra": pa.array(["{}"], pa.json_()),
}
write("kinds.parquet", pa.table(kinds))
write("sales/day=2024-05-01/part-0.parquet", pa.table({"id": [1, 2], "amount": [1, 2]}))
write(
    "sales/day=2024-05-02/part-0.parquet",
    pa.table({"id": [3], "amount": [1.5], "note": ["a"]}),
)

schema = {
    "type": "struct",
    "fields": [{"name": "id", "type": "long", "nullable": False}],
}
header = [
    {"protocol": {"minReaderVersion": 3}},
    {"metaData": {"schemaString": json.dumps(schema), "description": "Kept"}},
]


def adds(*paths):
    return [
        {"add": {"path": path, "size": 10, "stats": '{"numRecords":5}'}}
        for path in paths
    ]


def checkpoint(path, actions):
    write(path, pa.Table.from_struct_array(pa.array(actions)))
    return (top / path).stat().st_size


log = "in_parts/_delta_log/"
checkpoint(f"{log}{7:020}.checkpoint.{1:010}.{2:010}.parquet", header + adds("a"))
checkpoint(f"{log}{7:020}.checkpoint.{2:010}.{2:010}.parquet", adds("b", "c"))
(top / f"{log}{8:020}.json").write_text(json.dumps({"remove": {"path": "c"}}))
# Its second part was never written.
checkpoint(f"{log}{8:020}.checkpoint.{1:010}.{2:010}.parquet", header)

uuid = "80a083e8-7026-4e79-81be-64bd76c43a11"
for form in ["json", "parquet"]:
    log = f"v2_{form}/_delta_log/"
    size = checkpoint(f"{log}_sidecars/one.parquet", adds("a", "b"))
    actions = [*header, {"sidecar": {"path": "one.parquet", "sizeInBytes": size}}]
    name = f"{log}{8:020}.checkpoint.{uuid}.{form}"
    if form == "json":
        (top / name).write_text("\n".join(map(json.dumps, actions)))
    else:
        checkpoint(name, actions)
