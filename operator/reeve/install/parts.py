"""These are the optional services, and the parts that each adds to a namespace. Each is a folder in manifests/."""

from typing import NamedTuple

from reeve.api import files, hooks, names
from reeve.api.grants import FILES_GRANT, HOOKS_GRANT, Grant


class Part(NamedTuple):
    # The component's folder.
    base: str
    # The label on the Namespace by which the service knows of it.
    label: str
    grants: tuple[Grant, ...] = ()


FILES_PART = Part("namespace-files", files.LABEL, (FILES_GRANT,))
KEEP_LOGS_PART = Part("namespace-keep-logs", names.KEEP_LOGS)
HOOKS_PART = Part("namespace-hooks", hooks.LABEL, (HOOKS_GRANT,))


class Service(NamedTuple):
    base: str
    # The name of its ServiceAccount, and of its ClusterRole.
    account: str
    parts: tuple[Part, ...]


SERVICES = (
    Service("files", files.SERVICE, (FILES_PART, KEEP_LOGS_PART)),
    Service("hooks", hooks.SERVICE, (HOOKS_PART,)),
)
