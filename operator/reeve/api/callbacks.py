"""A callback is a URL to which an outside service can POST the signal for one step of one run.

A Workflow that uses callback() keeps a random key in its status. Each step's token is derived from that key, so the
receiver can check a token by reading the Workflow, and one token tells nothing about another.
"""

import hmac

from reeve.api.v1alpha1.workflow import Workflow
from reeve.api.v1alpha1.workflow_status import Callbacks

ROUTE = "/callbacks/{namespace}/{workflow}/{step}/{token}"
KEY_BYTES = 16


def _token(key: str, step: str) -> str:
    return hmac.digest(key.encode(), step.encode(errors="backslashreplace"), "sha256")[:KEY_BYTES].hex()


def url(workflow: Workflow, step: str) -> str:
    """Return the step's callback URL. In the preview of an edit, the Workflow may have no key yet."""
    meta, kept = workflow.metadata, workflow.status.callbacks or Callbacks(address="https://receiver.invalid", key="")
    token = _token(kept.key, step)
    return kept.address + ROUTE.format(namespace=meta.namespace, workflow=meta.name, step=step, token=token)


def opens(workflow: Workflow, step: str, token: str) -> bool:
    """True if this is the token of that step of the Workflow. The comparison takes constant time."""
    kept = workflow.status.callbacks
    return bool(kept and token.isascii() and hmac.compare_digest(token, _token(kept.key, step)))
