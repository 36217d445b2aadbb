"""A correction is what reviewers have changed in a Task's input, as `approval.editable` lets them."""

from reeve.api.data import Object, Payload
from reeve.api.schema.base import Model
from reeve.api.schema.fields import Members


class Correction(Model):
    values: Members
    """The new value of each field that was changed."""
    by: tuple[str, ...]
    """The users who have approved these values."""

    def applied_to(self, asked: Object) -> Payload:
        return Payload.of(asked | self.values.value)
