"""What must hold of every status, in the simulation and on the real cluster alike."""

ENDED = ("Succeeded", "Failed", "Cancelled")


def has_finished(body):
    status = body.get("status", {})
    return status.get("observedGeneration") == body["metadata"]["generation"] and status.get("phase") in ENDED


def check_status(status):
    phase = status["phase"]
    holding = {condition["type"]: condition["status"] == "True" for condition in status["conditions"]}
    assert holding == {
        "Ready": phase == "Succeeded",
        "Reconciling": phase not in ENDED,
        "Stalled": phase in ("Failed", "Cancelled"),
        "Finished": phase in ENDED,
    }, "conditions disagree with the phase"
    assert {condition["observedGeneration"] for condition in status["conditions"]} == {status["observedGeneration"]}
    assert ("finishedAt" in status) == (phase in ENDED)
    assert ("reason" in status) == ("message" in status)
    assert "reason" in status or phase not in ("Failed", "Cancelled")
    assert "reason" not in status or phase != "Succeeded"
    assert status.get("message", "").isprintable()


def check_change(before, after):
    for count in ("attempts", "tokens"):
        assert after["usage"][count] >= before.get("usage", {}).get(count, 0), "usage fell"
    if before.get("phase") in ENDED and before["observedGeneration"] == after["observedGeneration"]:
        for field in ("phase", "reason", "message", "output", "finishedAt"):
            assert before.get(field) == after.get(field), f"{field} changed after the end"
