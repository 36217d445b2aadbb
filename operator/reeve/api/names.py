"""These are the API group and the names of Reeve's labels and annotations. They are stored, so none may change."""

GROUP = "reeve.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

# Labels for people and tools.
ENABLED = f"{GROUP}/enabled"
WORKFLOW = f"{GROUP}/workflow"
STEP = f"{GROUP}/step"
TASK = f"{GROUP}/task"
WORKER = f"{GROUP}/worker"
TEMPLATE = f"{GROUP}/template"
SCHEDULE = f"{GROUP}/schedule"
TRIGGER = f"{GROUP}/trigger"
SHARD = f"{GROUP}/shard"  # on a namespace: the shard whose operator serves it
KEEP_LOGS = f"{GROUP}/keep-logs"  # on a namespace: the file service keeps its attempts' logs
# Labels by which the operator finds children. Most hold a UID, because names can be reused.
WORKFLOW_UID = f"{GROUP}/workflow-uid"
TASK_UID = f"{GROUP}/task-uid"
PARENT_UID = f"{GROUP}/parent-uid"  # on a Task that another Task created
ROOT_UID = f"{GROUP}/root-uid"  # on all Tasks and child Workflows below one Workflow or standalone Task
JOB = f"{GROUP}/job"
ENVIRONMENT = f"{GROUP}/environment"  # on a Task that installs requirements, and on its pods
# On the objects of a pod that was started ahead: its shape. Until it is assigned, TASK and TASK_UID are empty.
STANDBY = f"{GROUP}/standby"
# Labels that NetworkPolicies select.
API_SERVER = f"{GROUP}/api-server"
NETWORK_PREFIX = f"network.{GROUP}/"

# Annotations on the Tasks that the operator creates.
WORK = f"{GROUP}/work"  # the same on all Tasks that try the same work; also the idempotency key
ITEM = f"{GROUP}/item"  # the Task's index in the forEach list
RUN = f"{GROUP}/run"  # the number of the step's run that created the Task
TURN = f"{GROUP}/turn"  # with `repeat`: the Task's iteration, counted from 0
LOOP = f"{GROUP}/loop"  # with `repeat`: the work key of the item, which all its turns share
LOOP_STARTED_AT = f"{GROUP}/loop-started-at"  # on a later turn: when the first, which may be gone, started
BATCH = f"{GROUP}/batch"  # with `batchSize`: the length of the list that the Task must return
COMPENSATES = f"{GROUP}/compensates"  # present on a Task that undoes its step
SUPERSEDED = f"{GROUP}/superseded"  # present once an edit has made the Task obsolete; "continued" if its work stands
WORKERS_FROM = f"{GROUP}/workers-from"  # the sibling Task whose Worker snapshots this Task shares
UNBUDGETED = f"{GROUP}/unbudgeted"  # present on compensation and `finally`, which run on a spent budget too
UNDONE = f"{GROUP}/undone"  # the minimum count of compensations that the Task's idempotency key must have
FREES = f"{GROUP}/frees"  # on a compensation: the IdempotencyRecord of what it undoes, as JSON
ROLE = f"{GROUP}/role"  # on a subtask: validator, notifier, planner or call
CONTINUES = f"{GROUP}/continues"  # on a supervisor: the earlier Tasks whose rounds it keeps, the newest first
CHILD = f"{GROUP}/child"  # on a template step's Task: its Workflow
RESUMES = f"{GROUP}/resumes"  # on a template step's Task or its compensation: rises when a user says to try again

# Annotations on the Workflows that the operator creates, and on the Tasks that pass them down.
DEPTH = f"{GROUP}/depth"  # how many Workflows are above this one
SCHEDULED_AT = f"{GROUP}/scheduled-at"

# An annotation on an attempt's objects, which lists the namespace's settings for the admission policies.
PLATFORM = f"{GROUP}/platform"
# A Job with this label is suspended and released by Kueue.
KUEUE_QUEUE = "kueue.x-k8s.io/queue-name"

# An annotation on a namespace: the most that it may hold in the file store, as a quantity.
FILES_QUOTA = f"{GROUP}/files-quota"

# A label on each object that `reeve restore` has yet to complete. Its value is the object's original UID.
RESTORING = f"{GROUP}/restoring"
# An annotation with which a person lets a restored Workflow or Task go on. Its value is the object's present UID.
RELEASED = f"{GROUP}/released"
# An annotation on the operator's Lease, as HOLDER=VERSION: which version of Reeve that holder runs.
HOLDER_VERSION = f"{GROUP}/holder-version"
# Velero puts this label on all that it restores.
VELERO_RESTORE = "velero.io/restore-name"

CONTAINER = "worker"
# The helper containers that run before and after a worker that has files, but not the SDK.
FETCH = "reeve-fetch"
STORE = "reeve-store"
JOB_PREFIX = "reeve-job-"
BUILDER_PREFIX = "reeve-environment-"

# The key, in a planner's answer and in its next input, of the conversation that it keeps for itself.
CONVERSATION = f"{GROUP}/conversation"
