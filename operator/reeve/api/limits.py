"""The limits that docs/workflows.md states. Past one, the object is refused by name; nothing is cut short."""

KIB = 1024
MIB = 1024 * KIB

STEPS = 500
ITEMS = 10_000
TEMPLATE_DEPTH = 8
JSON_DEPTH = 64
OUTPUT_BYTES = 200 * KIB
CHECKPOINT_BYTES = 32 * KIB
HANDED_BYTES = 250 * KIB
WORKFLOW_BYTES = 64 * MIB
VARIABLE_BYTES = 32 * KIB
ARGUMENT_BYTES = 128 * KIB - 1  # Linux counts the closing NUL
EXPRESSION_SECONDS = 1
PASS_SECONDS = 60
EXPRESSION_MEMORY = 512 * MIB
EXPRESSION_BYTES = 8 * MIB


def size_text(size: int) -> str:
    """200 KiB for a round size, else the exact bytes: a size just over a limit must not read as equal to it."""
    if size >= MIB and size % MIB == 0:
        return f"{size // MIB} MiB"
    if size >= KIB and size % KIB == 0:
        return f"{size // KIB} KiB"
    return f"{size:,} bytes"
