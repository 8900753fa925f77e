"""Prints the signature that botocore gives a GET: URL, signed headers, region, secret."""

import json
import sys

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

url, headers, region, secret = sys.argv[1:]
request = AWSRequest("GET", url, json.loads(headers))
request.context["timestamp"] = request.headers["x-amz-date"]
signer = S3SigV4Auth(Credentials("unused", secret), "s3", region)
text = signer.string_to_sign(request, signer.canonical_request(request))
print(signer.signature(text, request))
