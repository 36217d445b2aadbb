"""This module knows which fields of a manifest may hold expressions, and what to write in those that may not."""

import re

from reeve.api.data import Path
from reeve.engine.workflow.graph import Graph

# The patterns match a field's name as `field_name` gives it, and all that is below the field.
RUN = r"run\.(args|llm\.(model|system|prompt)|http\.(url|query|headers|body)|mcp\.arguments)"
GATES = r"(approval|escalate|validate\.approval)\.message|validate\.rules\.(check|reason)"
TIME = r"repeat\.(until|input)|wait\.(for|until|signal\.when)"
STEP = rf"(compensate\.)?(input|{RUN})|when|forEach|idempotencyKey|{GATES}|{TIME}"
EVALUATED = re.compile(rf"(output|concurrency\.key|{RUN}|{GATES}|(steps|finally)\.({STEP}))(\.|$)")

READ_THE_INPUT = "read the input from the file $REEVE_INPUT"
INSTEAD = {
    r"(.*\.)?run\.(script|command)": f'put the expression in run.args and use "$1", or {READ_THE_INPUT}',
    r"(.*\.)?run\.python": "read the value from the `input` argument of run()",
    r"(.*\.)?run\.mcp\..*": "only mcp.arguments may depend on the input, so write the value itself",
    r"(.*\.)?run\.env\..*": f"put the expression in run.args, or {READ_THE_INPUT}",
    r".*\.repeat\.every": "write the duration itself, or repeat a template that has a `wait` step",
    r"access\.volumes\.(subPath|mountPath)": "mount the folder above, and pass the path in the input",
    r"(schedules\.)?input(\..*)?": "write the value itself, or put the expression in the input of a Workflow's step",
}


# The top-level fields that only these kinds evaluate, each with a final dot.
OF_RESOURCES = {"Worker": ("idempotencyKey.",), "Trigger": ("when.", "input.", "deduplicateBy.")}


def field_name(path: Path) -> str:
    """Return the path below `spec` without its list indexes, such as `steps.run.args`."""
    return ".".join(key for key in path[1:] if isinstance(key, str))


def fields_of_kinds(graph: Graph | None) -> tuple[str, ...]:
    """Return the fields in which the graph's step kinds have compiled expressions, each with a final dot."""
    formulas = (formula for node in (graph.nodes.values() if graph else ()) for formula in node.compiled.formulas)
    fields = {re.sub(r"\[\d+\]", "", formula.template.field) for formula in formulas}
    return tuple(f"{section}.{field}." for section in ("steps", "finally") for field in fields)


def is_evaluated(path: Path, of_kinds: tuple[str, ...] = ()) -> bool:
    """True if expressions in a string at this path of a manifest are evaluated."""
    return bool(EVALUATED.match(field_name(path))) or f"{field_name(path)}.".startswith(of_kinds)


def what_to_write(path: Path) -> str:
    """Return what to write in place of an expression at a path that takes none."""
    matches = (advice for field, advice in INSTEAD.items() if re.fullmatch(field, field_name(path)))
    return next(matches, "write the value itself")
