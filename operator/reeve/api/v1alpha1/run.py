"""Defines `run`, the program of a Worker, a step or a Task."""

import posixpath
import re
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from reeve.api.schema.base import Rule, Spec, at_least_one, at_most_one, not_with, only_with
from reeve.api.schema.fields import Matching
from reeve.api.schema.marks import Mark
from reeve.api.text import quote
from reeve.api.v1alpha1.calls import FILE_NAME, Http, Llm
from reeve.api.v1alpha1.mcp import Mcp
from reeve.api.v1alpha1.requirements import Requirements

QUANTITY = r"^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$"
BINARY_UNITS = {f"{prefix}i": 1024**power for power, prefix in enumerate("KMGTPE", start=1)}
DECIMAL_UNITS = {prefix: f"e{3 * power}" for power, prefix in enumerate("num kMGTPE", start=-3)}
SIZE = r"^[1-9][0-9]{0,5}(\.[0-9]{1,3})?([KMGT]i|[kMGT])$"
# Scratch space may take the place of /tmp, but of nothing else that the sandbox mounts.
NOT_FOR_SCRATCH = ("/reeve", "/reeve-files", "/dev", "/proc", "/sys", "/var/run/secrets", "/run/secrets")
VARIABLE_NAME = r"^[A-Za-z_][A-Za-z0-9_.-]*$"
# The programs that run on the worker SDK, and so need no image of their own.
SDK_FIELDS = ("python", "llm", "http", "mcp")


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character, which no program can be handed; remove it")
    return text


def _quantity(value: Any) -> Any:
    if isinstance(value, bool) or not re.fullmatch(QUANTITY, str(value)):
        raise ValueError(f"{quote(str(value))} is not a quantity like 100m or 512Mi")
    return value


def as_number(quantity: int | str) -> Decimal:
    """Return the value of a valid quantity, such as 100m."""
    text = str(quantity)
    if text[-2:] in BINARY_UNITS:
        return Decimal(text[:-2]) * Decimal(BINARY_UNITS[text[-2:]])
    return Decimal(text[:-1] + DECIMAL_UNITS.get(text[-1], text[-1]))


def in_bytes(quantity: int | str) -> int:
    """Return the number of bytes in a valid quantity, such as 512Mi."""
    return int(as_number(quantity))


def _check_scratch_path(path: str) -> str:
    if posixpath.normpath("/" + path.lstrip("/")) != path or not path.isprintable():
        raise ValueError(f"{quote(path)} is not a plain path like /var/cache/app; remove any .., // or final /")
    if path == "/" or any(f"{path}/".startswith(f"{own}/") for own in NOT_FOR_SCRATCH):
        raise ValueError(f"{quote(path)} is taken by the sandbox; use another folder, or sharedMemory for /dev/shm")
    return path


def _check_output_names(outputs: dict[str, str]) -> dict[str, str]:
    for name in outputs:
        if len(name) > 63 or not re.fullmatch(FILE_NAME, name):
            raise ValueError(f"{quote(name)} is not a name like table or report.pdf, of at most 63 characters")
    return outputs


def _check_variable_name(name: str) -> str:
    if not re.fullmatch(VARIABLE_NAME, name):
        raise ValueError(f"{quote(name)} is not a variable name; use letters, digits and _")
    if name.startswith("REEVE_"):
        raise ValueError(f"{quote(name)} starts with REEVE_, which is reserved; rename it")
    return name


def _check_variable_names(env: dict[str, str]) -> dict[str, str]:
    return {_check_variable_name(name): value for name, value in env.items()}


Text = Annotated[str, AfterValidator(_without_nul)]
VariableName = Annotated[str, Field(max_length=253), AfterValidator(_check_variable_name)]
Quantity = Annotated[
    int | str,
    BeforeValidator(_quantity),
    WithJsonSchema({"x-kubernetes-int-or-string": True, "pattern": QUANTITY}),
]
Quantities = Annotated[dict[str, Quantity], Field(max_length=16)]
Size = Annotated[str, Matching(SIZE, "write a size like 512Mi or 2Gi", 12)]
OutputFiles = Annotated[
    dict[str, Literal["File", "Directory", "List"]],
    Field(min_length=1, max_length=64),
    AfterValidator(_check_output_names),
]


class Scratch(Spec):
    path: Annotated[str, Field(pattern=r"^/[^:]*$", max_length=1024), AfterValidator(_check_scratch_path)]
    """Where the folder is mounted. With /tmp, that folder is on disk and not in memory."""
    size: Size | None = None
    """Disk space to reserve on the node, as a request for ephemeral-storage. It is not a limit."""


class Resources(Spec):
    requests: Quantities | None = None
    """As on a container. Default: 10m of cpu and 32Mi of memory."""
    limits: Quantities | None = None
    """As on a container. Default: 512Mi of memory, or the request if there is one."""

    rules = (
        Rule(
            "!has(self.limits) || !('ephemeral-storage' in self.limits)",
            "remove limits.ephemeral-storage: a worker evicted for it can look like one that succeeded",
            lambda resources: "ephemeral-storage" not in (resources.limits or {}),
        ),
    )


class Run(Spec):
    image: Annotated[str, Field(pattern=r"^\S+$", max_length=512)] | None = None
    """The container image. With `python`, `llm`, `http` or `mcp` it replaces the shipped one, and must have the worker
    SDK."""
    command: Annotated[tuple[Text, ...], Field(min_length=1, max_length=256)] | None = None
    """Replaces the image's entrypoint. With `script`, the program that runs it: by default the one on its #! line,
    or else sh. Never evaluated."""
    args: Annotated[tuple[Text, ...], Field(max_length=256)] | None = None
    """The program's arguments. An item may be exactly one expression, in which `input` is the Task's input."""
    script: Annotated[Text, Field(min_length=1)] | None = None
    """A script, whose path is passed to `command` before `args`. Never evaluated."""
    python: Annotated[Text, Field(min_length=1)] | None = None
    """Python source that defines run(input, task) and returns the output. Never evaluated."""
    requirements: Requirements | None = None
    """Packages for `python` to import, like pandas==2.3.*, or that have the server of `mcp.command`. They are
    installed once, as wheels from the namespace's package index. Not with `image`."""
    llm: Llm | None = None
    """One model call. The answer follows the output schema; without a schema, the output is {text}."""
    http: Http | None = None
    """One HTTP request. The output is {status, headers, body}."""
    mcp: Mcp | None = None
    """One call to a tool of an MCP server. The output is the tool's structured result, or else {text}."""
    env: Annotated[dict[str, Text], Field(max_length=256), AfterValidator(_check_variable_names)] | None = None
    """Environment variables. Never evaluated."""
    resources: Annotated[Resources | None, Mark.NOT_IDENTITY] = None
    """CPU, memory and other resources for the container."""
    output_format: Literal["JSON", "Text"] | None = None
    """How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline. `python` always gives JSON."""
    output_files: OutputFiles | None = None
    """Files that the program writes, each at the path in $OUTPUT_<NAME>, and that become these keys of the output:
    a File, a Directory, or a List with one value for each entry of a directory, sorted by name."""
    scratch: Annotated[Annotated[tuple[Scratch, ...], Field(max_length=16)] | None, Mark.NOT_IDENTITY] = None
    """Empty, writable folders on the node's disk. Each attempt gets its own."""
    shared_memory: Annotated[Size | None, Mark.NOT_IDENTITY] = None
    """The size of /dev/shm. What is written there counts as memory, so this is added to the default memory limit."""
    reports: Annotated[bool | None, Mark.NOT_IDENTITY] = None
    """Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up to 200 KiB.
    Default: true for `python`, `llm`, `http` and `mcp`, else false."""

    rules = (
        at_least_one("image", *SDK_FIELDS),
        at_most_one(*SDK_FIELDS),
        *(not_with(field, *SDK_FIELDS) for field in ("command", "args", "script")),
        not_with("output_format", "llm", "http", "mcp"),
        not_with("output_files", *SDK_FIELDS),
        only_with("requirements", "python", "mcp"),
        not_with("requirements", "image"),
    )

    @property
    def kind_field(self) -> str:
        """Return the name of the field that decides how the program is started."""
        return next((field for field in (*SDK_FIELDS, "script") if getattr(self, field) is not None), "image")

    @property
    def uses_sdk(self) -> bool:
        """True if the program runs on the worker SDK."""
        return any(getattr(self, field) is not None for field in SDK_FIELDS)

    @property
    def has_report(self) -> bool:
        """True if each attempt gets a TaskReport."""
        return self.uses_sdk if self.reports is None else self.reports
