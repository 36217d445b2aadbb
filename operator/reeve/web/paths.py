"""Builds the paths of the pages. Those that docs/reference/web.md lists must not change."""

from urllib.parse import quote, urlencode

from reeve.api.files import FileValue
from reeve.api.kubernetes.meta import Meta
from reeve.api.web import request_path


def with_query(path: str, /, **query: object) -> str:
    given = {key: value for key, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


def _inside(namespace: str, *parts: object) -> str:
    return "/".join(("/ns", *(quote(str(part), safe=":") for part in (namespace, *parts))))


def run(meta: Meta, *more: str) -> str:
    return named_run(meta.namespace, meta.name, *more)


def named_run(namespace: str, name: str, *more: str) -> str:
    return _inside(namespace, "runs", name, *more)


def step(workflow: Meta, name: str, *more: str) -> str:
    return run(workflow, "steps", name, *more)


def task(meta: Meta, *more: object) -> str:
    return _inside(meta.namespace, "tasks", meta.name, *more)


def request(meta: Meta, request_id: str) -> str:
    return request_path(meta.namespace, meta.name, quote(request_id, safe=""))


def template(namespace: str, name: str) -> str:
    return _inside(namespace, "templates", name)


def uploads(namespace: str) -> str:
    return _inside(namespace, "files")


def file(namespace: str, value: FileValue, *more: str) -> str:
    collection = "directories" if value.is_directory else "files"
    return with_query(_inside(namespace, collection, value.digest, *more), name=value.name)
