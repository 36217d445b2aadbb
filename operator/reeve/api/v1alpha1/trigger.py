"""A Trigger starts a WorkflowTemplate for each webhook delivery, and a Delivery records that one has arrived."""

from typing import Annotated, Literal

from pydantic import Field

from reeve.api.data import Payload
from reeve.api.schema.base import Spec
from reeve.api.schema.fields import ObjectName, Time
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.status import Status

Scheme = Literal["GitHub", "StandardWebhooks", "Bearer"]
Text = Annotated[str, Field(min_length=1, max_length=4096)]
DEFAULT_SECRET_KEY = "secret"


class TriggerSecret(Spec):
    name: ObjectName
    """A Secret in this namespace. It must be granted with `reeve enable --trigger-secret`."""
    key: Annotated[str, Field(min_length=1, max_length=253)] | None = None
    """The key within the Secret. Default `secret`."""


class TriggerSpec(Spec):
    template: ObjectName
    """The WorkflowTemplate to run. It must be granted with `reeve enable --trigger-template`."""
    secret: TriggerSecret
    """The secret that the sender signs with, or shows as its bearer token."""
    verify: Scheme
    """How the sender proves itself: GitHub, StandardWebhooks or Bearer."""
    when: Text | None = None
    """An expression over `body` and `headers`. A delivery for which it is false is accepted, and starts nothing."""
    input: Payload | None = None
    """The run's input, which may hold expressions over `body` and `headers`. Default: the body."""
    deduplicate_by: Text | None = None
    """Text with expressions. Deliveries for which it gives the same are one event. Default: the signed id for
    StandardWebhooks, the body's hash for GitHub, and nothing for Bearer."""


class TriggerStatus(Status):
    url: str | None = None
    """Where the sender must POST its deliveries."""


class Trigger(Resource):
    """A webhook that starts a run of a WorkflowTemplate for each event."""

    spec: TriggerSpec
    """What to run, and how to check and read a delivery."""
    status: TriggerStatus = TriggerStatus()
    """The URL, and whether deliveries are accepted. The receiver writes it."""


class DeliverySpec(Spec):
    trigger: ObjectName
    """The Trigger that the event was delivered to."""
    workflow: ObjectName
    """The name of the event's Workflow."""
    stored: bool | None = None
    """True once that Workflow has been created. From then on, a redelivery starts nothing."""
    expires_at: Time
    """When the event is forgotten."""


class Delivery(Resource):
    """The receiver's record of one event, by which it knows a redelivery. Delete it to let the event run again."""

    spec: DeliverySpec
    """The event's run."""
