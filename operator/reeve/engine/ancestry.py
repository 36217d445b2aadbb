"""Says what the Workflows above an object mean for the children that the object wants to create.

A cancel is passed down one level in each reconcile, and a tree that is growing would outrun it. So every object looks
up for itself, and creates nothing while it waits to be cancelled. The size of a tree has a limit too.
"""

from dataclasses import dataclass

from reeve.api import limits
from reeve.api.fault import Fault
from reeve.api.v1alpha1.status import Reason


@dataclass(frozen=True)
class Ancestry:
    # True if an owner, at any level, is gone or being deleted.
    is_deleted: bool = False
    # True if a Workflow above is stopping the step that this object is part of.
    is_stopping: bool = False
    # True if the object is part of a compensation or a `finally` step, at any level.
    is_cleanup: bool = False
    # How many objects of the tree count towards limits.DESCENDANTS.
    descendants: int = 0
    # The concurrency keys of which a Workflow above holds a slot.
    concurrency_keys: frozenset[str] = frozenset()
    # False if a Workflow above has `lookahead: false`.
    looks_ahead: bool = True

    def halts(self, *, cleanup: bool = False) -> bool:
        """True if the object must create nothing. Compensation and `finally` (`cleanup`) go on after a cancel."""
        return self.is_deleted or (self.is_stopping and not cleanup)

    def room(self, *, cleanup: bool = False) -> int:
        """Return how many more descendants the root may have."""
        return max(
            limits.DESCENDANTS + (limits.CLEANUP_DESCENDANTS if cleanup or self.is_cleanup else 0) - self.descendants, 0
        )

    def require_room(self, *, cleanup: bool = False) -> int:
        """Return what `room` does, or raise Fault if there is none."""
        if room := self.room(cleanup=cleanup):
            return room
        raise Fault(
            Reason.TOO_LARGE,
            f"the run has reached the limit of {limits.DESCENDANTS:,} child Workflows and nested Tasks; "
            "check for a template that calls itself without end, or split the work into several Workflows",
        )
