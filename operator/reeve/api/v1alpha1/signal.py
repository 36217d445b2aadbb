"""A Signal carries data from outside to a step that waits for it."""

from typing import Any

from reeve.api.data import value_of
from reeve.api.schema.base import Spec, immutable
from reeve.api.schema.fields import ObjectName, StepName
from reeve.api.v1alpha1.resource import Resource
from reeve.api.v1alpha1.task import Input


class SignalSpec(Spec):
    workflow: ObjectName
    """The name of the Workflow, which must exist already. A child Workflow goes by its own name."""
    step: StepName
    """The name of the step that has `wait.signal`."""
    data: Input = None
    """What becomes the step's output; default {}. At most 200 KiB, and no file values."""

    rules = tuple(immutable(field, "cannot be changed; create a new Signal") for field in ("workflow", "step", "data"))

    @property
    def data_value(self) -> Any:
        """Return the data as a plain value, or {} if it is not set."""
        return {} if self.data is None else value_of(self.data)


class Signal(Resource):
    """Data for a step that waits for it. It proves nothing about its sender, so it is not an approval."""

    spec: SignalSpec
    """The step, and the data. `reeve signal` fills this in for you."""
