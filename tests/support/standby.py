"""Short ways to write Python steps, and to look at standby pods in the in-memory cluster."""

from reeve.api import names
from reeve.api.kubernetes.kinds import Kind
from tests.support.manifests import step


def python(name, source="sleep 1", after=None, **fields):
    return step(name, run={"python": source} | fields.pop("run", {}), **({"needs": [after]} if after else {}), **fields)


def chain(length, source="sleep 1"):
    return [python(f"s{n}", source, f"s{n - 1}" if n else None) for n in range(length)]


def waiting(world, kind=Kind.POD):
    """The names of the standby pods that no Task has taken over."""
    return [one["metadata"]["name"] for one in world.api.all(kind, f"{names.STANDBY},{names.TASK_UID}=")]


def attempts(world, step=None):
    return [attempt for task in world.tasks(step) for attempt in task["status"].get("attempts", ())]


def warm(world, step=None):
    """For each attempt, whether it had a standby pod."""
    return [attempt.get("standby", False) for attempt in attempts(world, step)]
