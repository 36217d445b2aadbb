"""These are the optional services, and the parts that each adds to a namespace. Each is a folder in manifests/."""

from typing import NamedTuple

from reeve.api import files, hooks, names, web
from reeve.api.grants import FILES_GRANT, HOOKS_GRANT, WEB_GRANT, Grant


class Part(NamedTuple):
    # The component's folder.
    base: str
    # The label on the Namespace by which the service knows of it.
    label: str
    grants: tuple[Grant, ...] = ()


FILES_PART = Part("namespace-files", files.LABEL, (FILES_GRANT,))
KEEP_LOGS_PART = Part("namespace-keep-logs", names.KEEP_LOGS)
HOOKS_PART = Part("namespace-hooks", hooks.LABEL, (HOOKS_GRANT,))
# By level. A namespace has the part of its level, and those before it.
WEB_PARTS = {
    "read": Part("namespace-web", web.LEVELS["read"], (WEB_GRANT,)),
    "review": Part("namespace-web-review", web.LEVELS["review"]),
    "operate": Part("namespace-web-operate", web.LEVELS["operate"]),
}


def web_parts(level: str | None) -> list[Part]:
    """Return the parts that give a namespace this level."""
    return list(WEB_PARTS.values())[: list(WEB_PARTS).index(level) + 1] if level else []


class Service(NamedTuple):
    base: str
    # The name of its ServiceAccount, and of its ClusterRole.
    account: str
    parts: tuple[Part, ...]


SERVICES = (
    Service("files", files.SERVICE, (FILES_PART, KEEP_LOGS_PART)),
    Service("hooks", hooks.SERVICE, (HOOKS_PART,)),
    Service("web", web.SERVICE, tuple(WEB_PARTS.values())),
)
