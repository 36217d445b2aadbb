"""The engine decides what the operator does. It has no I/O, no clock and no randomness.

Each resource has a `decide` function, which takes a snapshot of the cluster, the time and, where it needs one, an
expression evaluator. It returns a `Decision`, which `reeve.controller` carries out. Start reading at `decision.py`.

- `workflow/`, `task/` and `workflow_template/` hold the reconciles of those resources. `worker.py` and
  `idempotency_record.py` hold the two small ones, and `standby_pool.py` that of a namespace's standby pods.
- `kinds/` holds the step kinds, such as `worker`, `route` and `supervise`.
- `task_stages/` holds the stages of a Task that the kinds share, such as running an attempt or waiting for an approval.
- `run_kinds/` holds the kinds of `run`, such as `script`, `python` and `http`.
- The other modules here are small pieces that several of those packages use.

Imports go one way: `workflow` and `task` → `kinds` → `task_stages` → `run_kinds`.

Retry timing is decided in `task_stages/retry.py`, and a step's identity in `workflow/steps/identity.py`. For a worker's
pod, `run_kinds/` gives the command, `task_stages/attempt/attempt_input.py` adds the files and variables, and
`reeve/sandbox/job.py` builds the manifest.
"""
