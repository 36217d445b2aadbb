"""How many seconds the controller puts off work that is not urgent."""

# However often a worker reports, its Task's status is written once in this many seconds.
REPORT_DELAY = 1.0
# Sending a step's Event and deleting its ServiceAccount would otherwise slow the start of the next step.
HOUSEKEEPING_DELAY = 0.25
# Starting the next standby pod would otherwise slow the handover to this one.
STANDBY_DELAY = 0.1
# After a restart, the Workflows have this long to say which of their standby pods they still want.
RESTART_DELAY = 1.0
# However many of a Worker's standby pods come and go, its status is written once in this many seconds.
STANDBY_STATUS_DELAY = 3.0
# While a step has more than FEW_ITEMS unfinished Tasks, their changes are batched into one reconcile of the Workflow.
BATCH_DELAY = 0.25
FEW_ITEMS = 8
# Such a Task hears of its pod's progress only after this long, so that a short attempt's start and end are one write.
PROGRESS_DELAY = 2.0
