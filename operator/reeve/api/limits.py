"""These are the documented limits. An object that exceeds one is refused with a message; nothing is truncated."""

KIB = 1024
MIB = 1024 * KIB

STEPS = 500
ITEMS = 10_000
TURNS = 10_000
TEMPLATE_DEPTH = 8
# The child Workflows and Tasks below one root, apart from the root's own Tasks. That is room for ITEMS children of five
# steps each, and about as much as the operator's default memory holds.
DESCENDANTS = 60_000
# How many more `finally` may create, so that a run that fails at the limit can still clean up.
CLEANUP_DESCENDANTS = 15_000
JSON_DEPTH = 64
OUTPUT_BYTES = 200 * KIB
CHECKPOINT_BYTES = 32 * KIB
# Everything that one attempt is given: its input, checkpoint, last output and script.
HANDED_BYTES = 250 * KIB
# The input and output of all of a Workflow's Tasks together.
WORKFLOW_BYTES = 64 * MIB
VARIABLE_BYTES = 32 * KIB
ARGUMENT_BYTES = 128 * KIB - 1  # Linux counts the closing NUL
EXPRESSION_SECONDS = 1  # of CPU time, for one expression
RECONCILE_SECONDS = 60  # of CPU time, for all the expressions of one reconcile together
EXPRESSION_MEMORY = 512 * MIB
EXPRESSION_BYTES = 8 * MIB


def size_text(size: int) -> str:
    """Format a size as "200 KiB" if it is round, or else in bytes, so that it never seems to equal a limit."""
    if size >= MIB and size % MIB == 0:
        return f"{size // MIB} MiB"
    if size >= KIB and size % KIB == 0:
        return f"{size // KIB} KiB"
    return f"{size:,} bytes"
