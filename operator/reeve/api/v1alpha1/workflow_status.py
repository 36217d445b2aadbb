"""A Workflow's status stays small however many items run, because outputs and attempts are kept in the Tasks."""

from reeve.api.schema.base import Model
from reeve.api.schema.fields import Members, Time
from reeve.api.v1alpha1.concurrency import Place, PlaceState
from reeve.api.v1alpha1.repeat import RemovedTurns
from reeve.api.v1alpha1.status import Phase, RunStatus


class Items(Model):
    total: int = 0
    """Items in the list."""
    running: int = 0
    """Items under way."""
    succeeded: int = 0
    """Items that succeeded."""
    failed: int = 0
    """Items that failed or were cancelled."""


class Batches(Model):
    size: int
    """The length of every batch but the last."""
    items: int
    """The length of the whole list."""

    def indexes(self, batch: int) -> range:
        """Return the positions in the whole list that a batch covers."""
        return range(batch * self.size, min((batch + 1) * self.size, self.items))


class Ledger(Model):
    run: int = 0
    """A counter that rises with each edit or resume that makes new Tasks. It is hashed into the Tasks' names."""
    identity: str | None = None
    """A digest of what determines the result. While it stays the same, finished work is kept."""
    epoch: int = 0
    """A counter that rises when the step starts afresh after compensation. It is part of the idempotency keys."""
    undone_through: int | None = None
    """The last run that has been compensated. The Tasks of that run and earlier runs no longer count."""
    resumed_at: int | None = None
    """The run in which failed Tasks last started again. From that run on, Tasks read their Workers anew."""
    volume_writes: str | None = None
    """A digest of the earlier steps that wrote to a shared volume after this step ran. It is part of the identity."""
    size: int = 0
    """How many Tasks the step needs."""
    created: str = ""
    """The indexes of the Tasks that have been seen to exist, like 0-7,9. None is created again by accident."""
    succeeded: str = ""
    """The indexes of the Tasks that have succeeded."""
    failed: str = ""
    """The indexes of the Tasks that have failed, been cancelled or been lost."""
    turns: str | None = None
    """With `repeat`, the iteration that each item has reached, in their order, like 3,0,12. The rest are at 0."""
    batches: Batches | None = None
    """With `batchSize`, how the list was cut. The indexes above then count batches."""


class WorkStatus(Model):
    phase: Phase = Phase.PENDING
    """Pending, Running, Waiting (for a person), Suspended, Succeeded, Failed, Cancelled or Skipped."""
    reason: str | None = None
    """One word that says why the step failed, was skipped or is waiting."""
    message: str | None = None
    """What happened, and what to change."""
    task: str | None = None
    """The name of the step's Task. With forEach, this is the Task that the message is about."""
    items: Items | None = None
    """With forEach, the counts of the items."""
    ledger: Ledger = Ledger()
    """The operator's record of the step's Tasks."""


class StepStatus(WorkStatus):
    name: str
    """The step's name."""
    definition: str | None = None
    """A digest of the step as it was written."""
    basis: str | None = None
    """A digest of everything that the step was evaluated from. While it is unchanged, so is the evaluation."""
    guarded: bool | None = None
    """True once the step has started with `compensate` or an atMostOnce Worker. An edit that would repeat or
    drop it is refused, unless `resumes` rises too."""
    over_budget: bool | None = None
    """On an optional step, true if a spent budget stopped any of its work. `optional` does not excuse that."""
    label: str | None = None
    """For a route, the label that it chose."""
    rule: int | None = None
    """For a route, the rule that decided, counted from 0; absent if the default did."""
    compensation: WorkStatus | None = None
    """The status of the step's compensation."""


class Result(Model):
    phase: Phase
    """Succeeded, Failed or Cancelled."""
    reason: str | None = None
    """Why the Workflow did not succeed."""
    message: str | None = None
    """What happened."""


class Ending(Result):
    generation: int
    """The generation that this ending is about."""
    basis: str | None = None
    """A digest of everything that the output was evaluated from."""
    resumed: bool | None = None
    """True if the Workflow starts again once compensation and `finally` are done."""
    final: Result | None = None
    """The result with compensation and `finally` counted in; present once they are done."""


class KeptTemplate(Model):
    name: str
    """The WorkflowTemplate's name."""
    spec: Members
    """The template's spec when the Workflow started, or was last resumed."""


class Callbacks(Model):
    address: str
    """The receiver's URL when the Workflow first needed it."""
    key: str
    """A random key, from which each step's token is derived."""


class WorkflowStatus(RunStatus):
    progress: str | None = None
    """How many steps have ended, out of all steps."""
    steps: tuple[StepStatus, ...] = ()
    """The status of each step, including the `finally` steps."""
    ending: Ending | None = None
    """How the steps ended; set before compensation and `finally` run."""
    round: int = 0
    """How many times the Workflow has started again after ending. `finally` runs once in each round."""
    resumes: int = 0
    """The highest spec.resumes that the operator has acted on."""
    reruns: dict[str, int] | None = None
    """The highest number in spec.reruns that the operator has acted on, for each step."""
    accepted_generation: int | None = None
    """The last generation that was valid and not refused."""
    template: KeptTemplate | None = None
    """A copy of the template in spec.template. Editing the template does not change a started Workflow."""
    callbacks: Callbacks | None = None
    """What the URLs of callback() are made of. It never changes once it is set."""
    undoable: bool | None = None
    """On an ended child Workflow, true while it has steps that compensating its parent would have to undo."""
    undone: int | None = None
    """The highest spec.undo that the operator has acted on."""
    endings: int | None = None
    """How many times the Workflow has ended."""
    concurrency: Place | None = None
    """With spec.concurrency, the run's place among those that share its key."""
    first_version: int | None = None
    """The resourceVersion at which the Workflow was first seen. It tells which Signals of that second are its own."""
    signals: dict[str, int] | None = None
    """For each step, how many Signals are stored for it."""
    removed_turns: RemovedTurns | None = None
    """The account of the old turns of loops, whose Tasks are deleted."""
    closed_at: Time | None = None
    """When retention.tasks removed the Workflow's Tasks. From then on, edits have no effect."""

    @property
    def is_queued(self) -> bool:
        """True if the run waits for a slot of its concurrency key."""
        return self.concurrency is not None and self.concurrency.state is PlaceState.QUEUED

    @property
    def records(self) -> dict[str, StepStatus]:
        """Return each step's status, by step name."""
        return {record.name: record for record in self.steps}
