"""Signed deliveries, and a workflow that waits for a callback, pauses, loops and works in batches."""

import base64
import hmac
import json
import time

import yaml

from reeve.api.kubernetes.kinds import Kind
from tests.support.cluster import eventually, request
from tests.support.example_services import ask
from tests.support.manifests import ROOT, load, manifest, plain

KEY = b"0123456789abcdef01234567"
SECRET = plain("Secret", "sender", data={"secret": base64.b64encode(b"whsec_" + base64.b64encode(KEY)).decode()})
RECEIVER = "/api/v1/namespaces/reeve-system/services/reeve-hooks:http/proxy"
RECEIVER_USER = "system:serviceaccount:reeve-system:reeve-hooks"
*EXPORT_PARTS, EXPORT = yaml.safe_load_all("""
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: start-export}
spec:
  access: {networks: [services]}
  run: {http: {url: "http://exporter:8080/exports", method: POST, body: <% input %>}}
---
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: scorer}
spec:
  run: {python: "def run(input, task): return [row * 10 for row in input['rows']]"}
---
apiVersion: reeve.dev/v1alpha1
kind: WorkflowTemplate
metadata: {name: train-and-score}
spec:
  steps: [{name: train, run: {image: "busybox:stable", command: ["true"]}}]
  output: {score: <% input.rate %>, nextRate: <% input.rate + 0.45 %>}
---
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: export}
spec:
  input: {customer: acme, rows: [1, 2, 3], early: false}
  concurrency: {key: "customer-<% input.customer %>", limit: 1, policy: Queue}
  steps:
  - {name: start, worker: start-export, input: {replyTo: "<% callback('done') %>", early: <% input.early %>}}
  - name: done
    wait: {signal: {when: <% signal.job == steps.start.output.body.job %>}}
    timeout: 10m
  - {name: pause, needs: [done], wait: {for: 1s}}
  - name: tune
    needs: [pause]
    template: train-and-score
    input: {rate: 0.5}
    repeat: {until: <% output.score > 0.9 %>, input: {rate: <% output.nextRate %>}, every: 1s, limit: 500}
  - {name: score, needs: [tune], forEach: <% input.rows %>, batchSize: 2, worker: scorer, input: {rows: <% item %>}}
  output: <% [steps.tune.output.score, steps.score.output] %>
""")
EXPORT_OUTPUT = [0.95, [10, 20, 30]]


def trigger(name="orders", **spec):
    defaults = {"template": "sync", "secret": {"name": "sender"}, "verify": "StandardWebhooks"}
    return manifest("Trigger", name, defaults | spec)


def signed(event, body, key=KEY, age=0):
    """Return the headers of a Standard Webhooks delivery. `body` is text."""
    sent = str(int(time.time()) - age)
    signature = base64.b64encode(hmac.digest(key, f"{event}.{sent}.{body}".encode(), "sha256")).decode()
    return {"webhook-id": event, "webhook-timestamp": sent, "webhook-signature": f"v1,{signature}"}


def deliver(space, event, data, name="orders", key=KEY):
    body = json.dumps(data)
    return request("POST", f"{RECEIVER}/webhooks/{space.name}/{name}", body, more_headers=signed(event, body, key))


def serve_exports(space):
    space.grant(network=["services"])
    service, deployment = json.loads(json.dumps(load("examples/services/mailbox.yaml")).replace("mailbox", "exporter"))
    source = plain(
        "ConfigMap", "example-server", data={"server.py": (ROOT / "tests/support/export_service.py").read_text()}
    )
    space.apply(load("examples/services/access.yaml")[0], source, service, deployment, *EXPORT_PARTS)
    space.kubectl("wait", "--for=condition=Available", "--timeout=3m", "deployment", "exporter")


def awaited_job(space, name):
    """Return the export's job, once the Workflow waits for its callback."""
    eventually(lambda: space.get(Kind.WORKFLOW, name)["status"].get("reason") == "AwaitingSignal", "the wait")
    return space.all(Kind.TASK, workflow=name, step="start")[0]["status"]["output"]["body"]["job"]


def finish_export(space, job):
    return ask(space, "exporter", str(job), "PUT")["result"]
