"""The stages that run a program once. One such run is an attempt, and has its own Job and pod.

Read the stages in order: `resolution.py` (Resolve), `admission.py` (Admit), `running.py` (Run) and `stopping.py`
(Stopping). `reports.py` reads what the worker reports, and `outcome.py` works out how the attempt ended. What happens
after that is decided in `task_stages/retry.py`.

`attempt_input.py` decides what the worker's pod is given. It takes the command from `engine/run_kinds/`, and
`reeve/sandbox/job.py` turns the result into a manifest.

`standby.py` gives an attempt a pod that was started ahead.

For files, `file_access.py` decides whether the pod gets the file service and where its files are, `file_guard.py`
checks the files that the worker names, and `file_failures.py` explains a transfer that failed.
"""
