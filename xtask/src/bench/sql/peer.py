"""Prints sqlglot's column lineage of each model in a JSON file, and the time it took."""

import gc
import json
import sys
import time
from pathlib import Path
from typing import TypedDict

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import Node, lineage
from sqlglot.schema import MappingSchema


class Table(TypedDict):
    name: list[str]
    columns: list[str]


class Model(TypedDict):
    dialect: str
    sql: str
    inputs: list[Table]


def schema_of(model: Model) -> MappingSchema:
    tables: dict[str, dict[str, dict[str, dict[str, str]]]] = {}
    for table in model["inputs"]:
        if table["columns"]:
            database, schema, name = table["name"]
            columns = dict.fromkeys(table["columns"], "unknown")
            tables.setdefault(database, {}).setdefault(schema, {})[name] = columns
    return MappingSchema(dict(tables), dialect=model["dialect"])


def trace(model: Model, schema: MappingSchema) -> dict[str, Node]:
    """Parses and qualifies once for all columns, without copying or trimming the tree."""
    try:
        columns: dict[str, Node] = lineage(
            None,
            model["sql"],
            schema,
            dialect=model["dialect"],
            trim_selects=False,
            copy=False,
        )
    except SqlglotError:
        return {}
    return columns


def sources(column: Node) -> list[str]:
    found = set()
    for node in column.walk():
        if isinstance(node.expression, exp.Table) and node.name != "*":
            table = [part.name for part in node.expression.parts]
            name = node.name.rpartition(".")[2].strip('"`')
            found.add(".".join([*table, name]).lower())
    return sorted(found)


def main() -> None:
    models: list[Model] = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    schemas = [schema_of(model) for model in models]
    gc.disable()
    rounds = []
    traced: list[dict[str, Node]] = []
    for _ in range(int(sys.argv[2])):
        traced.clear()
        gc.collect()
        start = time.perf_counter()
        traced.extend(map(trace, models, schemas))
        rounds.append(time.perf_counter() - start)
    feeds = [
        {name.lower(): sources(node) for name, node in columns.items() if name != "*"}
        for columns in traced
    ]
    json.dump({"seconds": min(rounds), "models": feeds}, sys.stdout)


if __name__ == "__main__":
    main()
