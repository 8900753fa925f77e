"""Sends each kind of event through OpenLineage's own client, with gzip."""

import sys
from datetime import datetime

from openlineage.client import OpenLineageClient
from openlineage.client import event_v2 as events
from openlineage.client.facet_v2 import (
    documentation_dataset,
    documentation_job,
    schema_dataset,
)
from openlineage.client.uuid import generate_new_uuid

url, token = sys.argv[1:]
auth = {"type": "api_key", "apiKey": token}
transport = {
    "type": "http",
    "url": url,
    "compression": "gzip",
    "auth": auth,
    "timeout": 60,
}
client = OpenLineageClient(config={"transport": transport})


def emit(kind, **fields):
    client.emit(kind(eventTime=datetime.now().isoformat(), **fields))


def table(kind, name, **facets):
    return kind("bigquery", f"shop.data.{name}", facets=facets)


about = documentation_job.DocumentationJobFacet("Adds up the orders")
job = events.Job("etl", "load", facets={"documentation": about})
run = events.Run(str(generate_new_uuid()))
schema = schema_dataset.SchemaDatasetFacet(
    [schema_dataset.SchemaDatasetFacetFields("total", "INT64")]
)
inputs = [table(events.InputDataset, "orders")]
outputs = [table(events.OutputDataset, "daily", schema=schema)]
emit(events.RunEvent, eventType=events.RunState.START, run=run, job=job, inputs=inputs)
emit(
    events.RunEvent,
    eventType=events.RunState.COMPLETE,
    run=run,
    job=job,
    outputs=outputs,
)

inputs, outputs = (
    [table(events.InputDataset, "daily")],
    [table(events.OutputDataset, "weekly")],
)
emit(events.JobEvent, job=events.Job("etl", "plan"), inputs=inputs, outputs=outputs)

about = documentation_dataset.DocumentationDatasetFacet("Kept by hand")
emit(
    events.DatasetEvent,
    dataset=table(events.StaticDataset, "notes", documentation=about),
)
