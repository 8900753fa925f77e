"""Prints Google's discovery document for an API, such as `bigquery.v2`."""

import sys
from importlib.metadata import distribution

package = distribution("google-api-python-client")
path = f"googleapiclient/discovery_cache/documents/{sys.argv[1]}.json"
sys.stdout.buffer.write(package.locate_file(path).read_bytes())
