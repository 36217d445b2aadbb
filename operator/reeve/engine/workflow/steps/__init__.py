"""Works out the state of each step in one reconcile, and the Tasks that the step needs.

Start at `walk.py`, which visits the steps in dependency order. For a step that has Tasks it calls `task_step.py`, which
uses these modules:

- `scope.py` supplies the values that the step's expressions read.
- `identity.py` evaluates the step into a plan, and decides its identity: what an edit must change to rerun it.
- `reruns.py` adds to the identity when a step must run again although it has not changed.
- `plan.py` defines the plan, and evaluates items again in batches as their Tasks fall due.
- `item_status.py` keeps the step's ledger in line with the plan and with the Tasks that exist.
- `desired_tasks.py` builds the missing Tasks, and sums up the existing Tasks in the step's status.
- `loops.py` judges the turns of a step that has `repeat`, and evaluates the next.
- `continuation.py` tells a supervisor's or a wait's new Task which earlier Tasks it goes on from.

The walk returns a `StepState` (`state.py`) for each step, and `scheduling.py` picks the Tasks to create within the
limits on parallelism. `early_create.py` saves a status write when a step starts.

Terms:

- A *record* is a step's entry in `status.steps`.
- An *item* is one element of a `forEach` list. A step without `forEach` has a single item, at index 0.
- A *turn* is one run of an item under `repeat`, with a Task of its own.
- A *plan* lists the work keys of a step's items.
- A *work key* is a digest shared by all Tasks that try the same work. Workers get it as their idempotency key.
- A *ledger* is the part of a record that says which items' Tasks were created, have succeeded and have failed.
- A ledger's *run* counts the times that the step has started. It is hashed into the Tasks' names, so the same work can
  be tried again by a new Task.
- A ledger's *epoch* rises when the step starts from scratch: after compensation, or in a new round of `finally`. It is
  hashed into the work keys, so nothing carries over from the epoch before.
- A *basis* is a digest of all that a step was evaluated from. A new basis makes the step be evaluated again, but its
  work is repeated only if the identity turns out to have changed too.
- A *superseded* Task is annotated as obsolete, and is cancelled if it has not ended. Its result is not used.
- A *void* Task belongs to a run that has been compensated, or to an earlier round of `finally`. It gets superseded.
"""
