"""Which of the wished-for Tasks start now."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from reeve.api.data import Object
from reeve.api.status import Phase
from reeve.api.workflow_status import StepStatus
from reeve.engine.decision import Patch
from reeve.engine.workflow.context import Context
from reeve.engine.workflow.ledger import W
from reeve.engine.workflow.state import States
from reeve.engine.workflow.work import Wish

# The rest follow on the next pass, which these Tasks' arrival brings about.
TASKS_A_PASS = 50


@dataclass
class Round:
    """The steps' records after a pass, and what to do about them."""

    records: dict[str, StepStatus]
    patches: list[Patch] = field(default_factory=list)
    tasks: list[Object] = field(default_factory=list)
    # Something has yet to start, stop or end.
    busy: bool = False

    def grant(self, context: Context, wish: Wish, record: W, *, suspended: bool) -> W:
        self.busy = True
        if suspended or self.patches or context.is_clearing:
            return record
        room = min(context.graph.parallelism - len(context.unfinished), TASKS_A_PASS) - len(self.tasks)
        tasks = wish.tasks(context.seen.workflow.metadata, room)
        self.tasks += tasks
        if not tasks:
            return record
        return record.but(phase=Phase.RUNNING, task=record.task if record.items else tasks[0]["metadata"]["name"])


def schedule(context: Context, round_: Round, states: States, may_start: Iterable[str], *, suspended: bool) -> None:
    round_.records |= {name: state.record for name, state in states.items()}
    round_.patches += [patch for state in states.values() for patch in state.patches]
    round_.busy |= bool(round_.patches or context.unfinished or context.is_clearing)
    for name in may_start:
        if wish := states[name].wish:
            round_.records[name] = round_.grant(context, wish, round_.records[name], suspended=suspended)
