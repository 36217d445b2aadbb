"""The course of a Workflow as a whole: running its steps, ending, and starting again after an edit or a resume.

Read the modules in this order:

- `forward.py` runs the steps, and decides when and how they have ended.
- `ending.py` unwinds the Workflow: it stops what still runs, calls `compensation.py`, and runs `finally`.
- `edits.py` accepts or refuses each new generation, and reopens a Workflow that has ended.
- `queueing.py` makes the Workflow wait for a slot of its concurrency key.
- `signalling.py` keeps the key of its callbacks, and counts its Signals.
- `old_turns.py` deletes the turns of loops that are no longer needed.
- `preview.py` predicts what an edit would do, for the command line.
- `retention.py` deletes the Tasks, or the Workflow, some time after the end.

Terms, in addition to those of `steps`:

- The *ending*, `status.ending`, says how the main steps ended. It is stored before unwinding begins, and `ending.final`
  is set when unwinding is done.
- To *reopen* a Workflow is to clear its ending, so that its steps are looked at again.
- A *round* lasts from a start to an ending. `finally` runs once in each round.
- A Workflow is *sealed* once it has been cancelled or has compensated a step. An edit alone does not reopen it;
  `spec.resumes` has to rise.
- A step is *guarded* once it has started with `compensate` or an atMostOnce Worker. An edit that could repeat or drop a
  guarded step is refused, unless `spec.resumes` rises with it.
- A Workflow is *held* while its latest spec is invalid or refused. It shows as Failed, but starts and undoes nothing,
  so it carries on if the edit is reverted.
- A Workflow is *closed* once `retention.tasks` has passed. Nothing reopens it.
"""
