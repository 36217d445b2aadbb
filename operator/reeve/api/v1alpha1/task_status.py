"""A Task's status holds everything that the operator remembers about the Task."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field, WithJsonSchema

from reeve.api.data import Payload
from reeve.api.schema.base import SHARED, Model
from reeve.api.schema.fields import Time
from reeve.api.v1alpha1.correction import Correction
from reeve.api.v1alpha1.requirements import Environment
from reeve.api.v1alpha1.status import RunStatus, Usage
from reeve.api.v1alpha1.task_report import Progress
from reeve.api.v1alpha1.wait import WaitStatus
from reeve.api.v1alpha1.worker import WorkerSpec


class Stage(StrEnum):
    CLAIM = "Claim"
    RESOLVE = "Resolve"
    CLAIM_WORKER_KEY = "ClaimWorkerKey"
    INSTALL = "Install"
    REVIEW = "Review"
    ADMIT = "Admit"
    RUN = "Run"
    STOPPING = "Stopping"
    BACKOFF = "Backoff"
    VALIDATE = "Validate"
    SUPERVISE = "Supervise"
    DELEGATE = "Delegate"
    WAIT = "Wait"
    DISCARD_SIGNALS = "DiscardSignals"
    ESCALATE = "Escalate"
    DRAIN = "Drain"
    DONE = "Done"


class Stop(Model):
    reason: str
    """The reason that the attempt will end with."""
    message: str
    """Why the attempt is being stopped."""
    at: Time
    """When the attempt was told to stop. A result from before this time still counts."""
    may_have_started: bool
    """False if the container was known not to have started by that time."""
    gone_at: Time | None = None
    """When the pod was found to be gone, if its container was never seen to end."""


class Attempt(Model):
    number: int
    """The attempt's number, counted from 1 across retries and fallbacks."""
    worker: str | None = None
    """The Worker that the attempt runs. It is absent for an inline program."""
    job: str
    """The name of the attempt's Job and ServiceAccount. Read its log with `kubectl logs job/NAME`."""
    job_uid: Annotated[str | None, Field(alias="jobUID")] = None
    """The Job's UID. Once this is recorded, the Job is never created again."""
    created_at: Time
    """When the attempt was admitted."""
    started_at: Time | None = None
    """When the container started, or when its standby pod was assigned."""
    standby: bool | None = None
    """True if the attempt was given a pod that had been started ahead."""
    stop: Stop | None = None
    """Why and when the attempt was told to stop, if it was."""
    finished_at: Time | None = None
    """When the attempt ended."""
    exit_code: int | None = None
    """The container's exit code."""
    reason: str | None = None
    """Succeeded, or the reason why the attempt did not succeed."""
    message: str | None = None
    """What went wrong."""
    remaining: Payload | None = None
    """What was left of the budgets that apply, after this attempt was counted."""
    file_service: str | None = None
    """The address of the file service, if the attempt's pod may use it."""
    checkpoint_files: tuple[str, ...] | None = None
    """While the attempt runs, the digests of the files in the checkpoint that it started from."""
    transcript: Payload | None = None
    """The file that holds the attempt's requests to a model, and the replies."""
    warning: str | None = None
    """What was invalid in the attempt's report, and was therefore ignored."""
    usage: Annotated[Usage, SHARED] = Usage(attempts=1)
    """What the attempt has reported spending."""


class Counters(Model):
    fallbacks: int = 0
    """Fallbacks begun; 0 while the Task's own program is tried."""
    retries: int = 0
    """Retries spent on the current program."""
    replacements: int = 0
    """Disrupted pods replaced since the last new checkpoint."""
    revisions: int = 0
    """Revisions spent."""


class WorkerSnapshot(Model):
    name: str
    """The Worker's name."""
    spec: Annotated[WorkerSpec, WithJsonSchema({"type": "object", "x-kubernetes-preserve-unknown-fields": True})]
    """The Worker's spec when the Task first read it."""


class Review(Model):
    id: str
    """The ID that an Approval gives as `request`. It is bound to this Task, what is shown here, and this occasion."""
    about: str
    """What is being decided: Input (may it run?), Output (may this be used?) or Failure (should it try again?)."""
    message: str | None = None
    """The message for the reviewers."""
    worker: str | None = None
    """The Worker that the request is about."""
    input: Payload | None = None
    """The worker's input."""
    output: Payload | None = None
    """The output to be judged. Before a revision, this is the previous output."""
    feedback: tuple[str, ...] | None = None
    """Before a revision, the feedback that the worker will receive."""
    users: tuple[str, ...] | None = None
    """The users who may decide."""
    groups: tuple[str, ...] | None = None
    """The groups whose members may decide."""
    exclude_users: tuple[str, ...] | None = None
    """The users who may not decide."""
    quorum: int
    """How many different people must approve."""
    approved_by: tuple[str, ...] = ()
    """The users who have approved the request as it stands, so far."""
    editable: tuple[str, ...] | None = None
    """The fields of the input that a reviewer may correct."""
    proposals: tuple[Correction, ...] | None = None
    """The corrections that have been approved so far. A quorum must agree on one, or on none."""
    ignored: tuple[str, ...] = ()
    """The Approvals that did not count, each with the reason."""
    notify: str | None = None
    """The Worker that receives this request, in order to notify the reviewers."""
    expires_at: Time
    """When the request expires."""

    @property
    def approvals(self) -> int:
        """Return the largest number of people who agree so far."""
        return max([len(self.approved_by), *(len(proposal.by) for proposal in self.proposals or ())])

    @property
    def approvers(self) -> tuple[str, ...]:
        """Return everyone who has approved so far, with a correction or without."""
        return (*self.approved_by, *(user for proposal in self.proposals or () for user in proposal.by))

    @property
    def reviewers(self) -> str:
        """Return the users and groups that may decide, as text for a message."""
        return ", ".join((*(self.users or ()), *(f"group {group}" for group in self.groups or ())))


class Ruling(Model):
    number: int
    """The decision's number, counted from 1."""
    kind: str
    """Verdict, Approval, Correction, Fallback, Escalation, RefusedCall, BudgetStop or Reuse."""
    outcome: str
    """What was decided, in one word."""
    by: str | None = None
    """The person, validator or rule that decided."""
    about: str | None = None
    """The request, Worker, round or limit concerned."""
    reasons: tuple[str, ...] | None = None
    """The reasons or comment given. These may quote data, so they are not logged."""
    at: Time
    """When the decision was made."""


class Failure(Model):
    reason: str
    """The reason that the Task would have failed with."""
    message: str
    """What happened."""


class Candidate(Model):
    output: Payload | None = None
    """The output that is being validated."""
    allowed_by: tuple[str, ...] = ()
    """The validation gates that the output has passed."""


class Revision(Model):
    number: int
    """The revision's number, counted from 1. The first output is revision 0."""
    feedback: tuple[str, ...]
    """The reasons for the revision, which the worker receives."""
    previous_output: Payload | None = None
    """The output that the feedback is about."""


class KeyUse(Model):
    record: str
    """The name of the key's IdempotencyRecord."""
    undone: int = 0
    """The record's count of compensations when the Task claimed the key."""


class WorkerKeyUse(Model):
    record: str
    """The name of the key's IdempotencyRecord."""
    key: str
    """What the Worker's `idempotencyKey` gives for the Task's input."""


class Remark(Model):
    round: int
    """The round after which a person was asked."""
    escalation: str
    """Why a person was asked."""
    comment: str | None = None
    """The person's comment."""


class Supervision(Model):
    round: int = 1
    """The current round."""
    last_round: int
    """The last round that may run: maxRounds, or more if a person has allowed it."""
    refused: tuple[int, ...] = ()
    """The calls of this round whose refusal or reuse has been recorded."""
    remarks: tuple[Remark, ...] = ()
    """Escalations that were approved."""
    notes_round: int | None = None
    """The last finished round whose plan had notes, or 0 if none had."""
    in_doubt: tuple[int, ...] | None = None
    """The numbers of the subtasks for which the supervisor has stopped, because their outcome is unknown or lost."""
    settled: tuple[int, ...] | None = None
    """The numbers of such subtasks after which a person has let the supervisor go on."""


class Helpers(Model):
    created: str = ""
    """The numbers of the validators, planners and calls that have been seen to exist, like 0-7,9."""
    notified: int = 0
    """The number of the last request whose notifier has been seen to exist."""
    usage: Usage = Usage()
    """The subtasks' share of the Task's `usage`."""


class TaskStatus(RunStatus):
    stage: Stage = Stage.CLAIM
    """The Task's current stage. `phase` summarizes it."""
    since: Time | None = None
    """When the Task's current wait began."""
    retry_at: Time | None = None
    """When the backoff ends."""
    counters: Annotated[Counters, SHARED] = Counters()
    """What has been spent of `retry`, `fallback` and `maxRevisions`."""
    attempts: tuple[Attempt, ...] = ()
    """The last 10 attempts, oldest first."""
    uncertain: bool | None = None
    """True if an attempt that did not succeed may still have had its effect."""
    checkpoint: Payload | None = None
    """The last checkpoint that a worker saved."""
    progress: Progress | None = None
    """The progress that a worker last reported."""
    workers: tuple[WorkerSnapshot, ...] = ()
    """The Workers as the Task found them. Editing a Worker does not change a Task that has started."""
    environment: Annotated[Environment | None, SHARED] = None
    """For `run.requirements`, the packages that were installed and their versions."""
    review: Review | None = None
    """The approval request that the Task is waiting on."""
    requests: int | None = None
    """How many approval requests the Task has made."""
    approved: tuple[str, ...] | None = None
    """Digests of what reviewers have allowed the Task to run. A retry needs no new approval."""
    correction: Correction | None = None
    """What reviewers have changed in the input. `spec.input` keeps what was asked for."""
    candidate: Candidate | None = None
    """An output that has yet to pass validation. No other step sees it."""
    outputs: int | None = None
    """How many outputs the Task has produced for validation."""
    revision: Revision | None = None
    """The current revision, once a Revise has sent an output back."""
    failure: Failure | None = None
    """The failure that is being escalated, or that a wait will end with."""
    key: KeyUse | None = None
    """The idempotency key that the Task has claimed."""
    worker_key: WorkerKeyUse | None = None
    """The key that the Task has claimed for its Worker's own `idempotencyKey`."""
    supervision: Supervision | None = None
    """For a supervisor, the state of its rounds."""
    wait: WaitStatus | None = None
    """For a wait, when it ends, or the signals that it has seen."""
    workflow: str | None = None
    """For a template step, its child Workflow."""
    undoable: bool | None = None
    """True if the child Workflow ended with steps that compensating this Task would have to undo."""
    helpers: Helpers | None = None
    """The Task's record of its subtasks: validators, notifiers, planners and calls."""
    decisions: tuple[Ruling, ...] | None = None
    """The last 50 verdicts, approvals, fallbacks, escalations, refused calls and budget stops, oldest first."""

    @property
    def own_usage(self) -> Usage:
        """Return the usage of the Task's own attempts, without that of its subtasks or child Workflow."""
        return self.usage - self.helpers.usage if self.helpers else self.usage
