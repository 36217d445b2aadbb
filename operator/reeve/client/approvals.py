"""Lists the open requests for approval, and records a user's decision on one.

A Task that waits for a person has the request in `status.review`. A decision is an Approval object that names the
Task and the request, and the user as the API server knows them. The checks here only explain a refusal early: the
admission policy and the operator decide whether an Approval counts.
"""

import re
from contextlib import suppress
from dataclasses import dataclass

from reeve.api import names
from reeve.api.data import Object, Payload
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.api.schema.fields import DNS_SUBDOMAIN
from reeve.api.stored import label_value
from reeve.api.text import printable
from reeve.api.v1alpha1.gates import NOT_A_REVIEWER
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.task_status import Review
from reeve.api.web import SSO
from reeve.client.errors import InvalidArgument, NotPossible
from reeve.client.evaluator import evaluator
from reeve.engine.task_stages.context import program
from reeve.engine.task_stages.gates import corrections, quorum
from reeve.kube.cluster import ApiError, Cluster


@dataclass(frozen=True)
class User:
    name: str
    groups: tuple[str, ...]

    def __str__(self) -> str:
        return printable(self.name)


@dataclass(frozen=True)
class ApprovalRequest:
    """A Task, and the review that the Task waits for."""

    task: Task
    review: Review

    @property
    def meta(self) -> Meta:
        return self.task.metadata

    @property
    def inline_program(self) -> Object | None:
        """The Task's `run`, if it has one and the request names no Worker."""
        worker = program(self.task.spec, self.task.status)
        return worker.run.to_json() if worker and self.review.worker is None else None

    def why_not(self, user: User, decision: str = "Approve", values: Object | None = None) -> str | None:
        """Return why the user may not make this decision, as words to follow their name, or None if they may.

        `values` are those that an approval sets. Someone who has approved may still change over to other values.
        """
        review = self.review
        if decision == "Approve" and (standing := quorum.versions(review).get(user.name)):
            wanted = (
                quorum.versions(review).values()
                if values is None
                else [Payload.of(corrections.changes(review, values))]
            )
            if {*wanted} == {standing}:
                return "has approved it already"
        refusal = quorum.why_not(review, user.name, user.groups, decision)
        if refusal and (missing := self.names_without_prefix(user)):
            named = ", ".join(missing)
            return f"{refusal}: the gate names {named}, and must name {SSO}{missing[0]} for people who sign in here"
        return refusal

    def names_without_prefix(self, user: User) -> list[str]:
        """Return the reviewers that would be this signed-in user, had the gate not left out the `sso:`."""
        review = self.review
        if not user.name.startswith(SSO) or quorum.why_not(review, user.name, user.groups, "Reject") != NOT_A_REVIEWER:
            return []
        users = [name for name in review.users or () if SSO + name == user.name]
        return users + [name for name in review.groups or () if SSO + name in user.groups]

    def check_decision(self, decision: str) -> None:
        """Raise `NotPossible` if this kind of request does not take this decision."""
        if decision == "Revise" and self.review.about != "Output":
            raise NotPossible("only an output can be revised; approve or reject this request")

    def check_correction(self, values: Object) -> Object:
        """Return those of the values that change the input. Raise `InvalidArgument` if they would not count."""
        changed, worker = corrections.changes(self.review, values), program(self.task.spec, self.task.status)
        if changed and (why := corrections.why_refused(self.review, changed, worker, evaluator())):
            raise InvalidArgument(why)
        return changed


async def current_user(client: Cluster) -> User:
    """Ask the API server who the client is, as `kubectl auth whoami` does."""
    kind = Kind.SELF_SUBJECT_REVIEW
    info = (await client.create(kind, kind.header() | {"metadata": {"namespace": ""}}))["status"]["userInfo"]
    return User(info["username"], tuple(info.get("groups") or ()))


async def list_requests(client: Cluster, namespace: str) -> list[ApprovalRequest]:
    """Return all open requests, whoever they wait for. An empty namespace means all namespaces."""
    tasks = [Task.parse(body) async for body in client.list(Kind.TASK, namespace) if "review" in body["status"]]
    return [ApprovalRequest(task, task.status.review) for task in tasks if task.status.review]


async def find_request(
    client: Cluster,
    namespace: str,
    name: str,
    user: User,
    decision: str,
    request_id: str | None = None,
    values: Object | None = None,
) -> ApprovalRequest:
    """Return the one request of the named Task or Workflow on which the user may make this decision.

    Raises `NotPossible` if there is none or there are several. With `request_id`, only that request will do.
    """
    named = await _requests_of(client, namespace, name)
    if not named:
        raise NotPossible(f"no Task or Workflow named {name} waits for a decision here; see reeve reviews")
    allowed = [request for request in named if not request.why_not(user, decision, values or {})]
    if not allowed:
        raise NotPossible(
            f"{user} {named[0].why_not(user, decision, values or {})}; it waits for {named[0].review.reviewers}"
        )
    matching = [request for request in allowed if request_id in (None, request.review.id)]
    if not matching:
        raise NotPossible(f"{request_id} is not the open request; look again with reeve reviews")
    if len(matching) > 1:
        tasks = ", ".join(request.meta.name for request in matching[:10])
        raise NotPossible(f"several Tasks wait for you; name one: {tasks}")
    matching[0].check_decision(decision)
    return matching[0]


async def _requests_of(client: Cluster, namespace: str, name: str) -> list[ApprovalRequest]:
    """Return the request of the Task of this name, or else the Workflow's, or else those of its child Workflows."""
    requests = await list_requests(client, namespace)
    found = [request for request in requests if request.meta.name == name]
    found = found or [request for request in requests if request.meta.labels.get(names.WORKFLOW) == label_value(name)]
    if not found and re.fullmatch(DNS_SUBDOMAIN, name):
        with suppress(ApiError):
            uid = Meta.parse(await client.get(Kind.WORKFLOW, namespace, name)).uid
            found = [request for request in requests if request.meta.root_uid == uid]
    return found


async def decide(
    client: Cluster,
    request: ApprovalRequest,
    user: User,
    decision: str,
    comment: str | None,
    changes: Object | None = None,
) -> None:
    """Create the Approval that records the decision, or raise `NotPossible` if the request is no longer open.

    `changes` is what `check_correction` has returned.
    """
    meta, review = request.meta, request.review
    still_open = Task.parse(await client.get(Kind.TASK, meta.namespace, meta.name)).status.review
    if still_open is None or still_open.id != review.id:
        raise NotPossible("that request was closed meanwhile; nothing was decided")
    spec: Object = {"task": meta.name, "request": review.id, "decision": decision, "by": user.name}
    spec |= {
        "groups": [group for group in user.groups if group in (review.groups or ())],
        "comment": comment,
        "set": changes,
    }
    metadata = {
        "generateName": f"{meta.name[:50].rstrip('-.')}-",
        "namespace": meta.namespace,
        "ownerReferences": meta.as_owner(Kind.TASK),  # so that the Approval is deleted with the Task
    }
    spec = {key: value for key, value in spec.items() if value}
    await client.create(Kind.APPROVAL, {**Kind.APPROVAL.header(), "metadata": metadata, "spec": spec})
