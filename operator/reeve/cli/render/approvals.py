"""Prints requests for approval: several as a list, or one in full for the person who is about to decide."""

from reeve.api.data import Object, value_of
from reeve.api.schema.fields import time_text
from reeve.api.text import as_json, clip, printable
from reeve.cli.render.printing import print_data
from reeve.cli.render.tables import print_table
from reeve.client.approvals import ApprovalRequest

QUESTIONS = {"Input": "may it run?", "Output": "may this output be used?", "Failure": "should it try again?"}


def print_requests(requests: list[ApprovalRequest], form: str) -> None:
    """Print the requests as a "table", or as "json" or "yaml"."""
    if form != "table":
        listed = [{"namespace": one.meta.namespace, "task": one.meta.name} | one.review.to_json() for one in requests]
        print_data(listed, form)
        return
    rows = (
        (
            request.meta.namespace,
            request.meta.name,
            request.review.about,
            f"{request.review.approvals}/{request.review.quorum}",
            time_text(request.review.expires_at.replace(microsecond=0)),
            clip(request.review.message or "", 80),
        )
        for request in requests
    )
    print_table(None, ("namespace", "task", "about", "approved", "expires", "message"), rows, "Nothing waits for you.")


def print_request(request: ApprovalRequest, changes: Object) -> None:
    """Print all that the reviewer decides on, never shortened.

    A value's further lines are indented, so that no text from a user can pass for a field of its own.
    """
    review, program = request.review, request.inline_program
    fields: dict[str, str | None] = {
        "Task": f"{request.meta.namespace}/{request.meta.name}",
        "Request": f"{review.id}: {QUESTIONS.get(review.about)}",
        "Reviewers": f"{review.reviewers} ({review.approvals} of {review.quorum} approvals so far)",
        "Message": review.message,
        "Worker": review.worker,
        "Program": None if program is None else as_json(program),
        "Input": as_json(value_of(review.input)),
        "Editable": ", ".join(review.editable or ()),
        "Proposed": "\n".join(
            f"{as_json(one.values.value, indent=None)} by {', '.join(one.by)}" for one in review.proposals or ()
        ),
        "You set": as_json(changes) if changes else None,
        "Feedback": as_json(review.feedback) if review.feedback else None,
        "Output": as_json(value_of(review.output)) if review.output or review.about == "Output" else None,
    }
    for title, text in fields.items():
        if text:
            print(f"{title + ':':<11}" + f"\n{'':<11}".join(map(printable, text.split("\n"))))
