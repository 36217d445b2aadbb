"""`run.http` makes one HTTP request.

The operator evaluates the expressions, and encodes each value for its place in the URL, headers or body. The finished
request becomes the pod's script file, and the worker SDK sends it.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote as percent_encoded
from urllib.parse import urlencode

from reeve.api import files
from reeve.api.data import Object, as_text, encode, kind_of, value_of
from reeve.api.fault import Fault
from reeve.api.launch import SCRIPT_PATH
from reeve.api.schema.fields import parse_duration
from reeve.api.text import path_text, quote
from reeve.api.v1alpha1.calls import HEADER_NAME, Http, SecretHeader
from reeve.api.v1alpha1.run import Run
from reeve.api.v1alpha1.status import Reason
from reeve.api.v1alpha1.task import Task
from reeve.api.v1alpha1.worker import WorkerSpec
from reeve.engine.run_kinds.interface import RunKind
from reeve.expressions.evaluator import Evaluator
from reeve.expressions.expression import Expression
from reeve.expressions.template import OPEN, Template, TemplateString

# Matches the scheme, host and port, which may not hold expressions.
ORIGIN = re.compile(r"https?://([A-Za-z0-9_][-A-Za-z0-9._]*|\[[0-9A-Fa-f:.]+\])(:(?P<port>[0-9]{1,5}))?(?=[/?]|\Z)")
# The headers that are set when the request is sent, and that a user may not set.
OWN_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "accept-encoding")
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
BYTES = "application/octet-stream"
# With exit code 65, these mean that the response was lost after its status had arrived.
LOST_RESPONSE = (Reason.OUTCOME_UNKNOWN, Reason.TIMED_OUT, Reason.FILES_UNAVAILABLE, Reason.QUOTA_EXCEEDED)
DEFAULT_TIMEOUT = "1m"
FROM_THE_INPUT = "an attempt reads only the files in its input, so put it there and write body: <% input.KEY %>"
KEPT_IN_A_URL = "/?:@!$&'()*+,;=%[]"


class HttpRun(RunKind):
    is_handed_input = False
    output_fields = ("status", "headers", "body")

    def command(self, run: Run) -> tuple[str, ...]:
        return ("python3", "-m", "reeve_worker.calls", "http", SCRIPT_PATH)

    def script(self, task: Task, worker: WorkerSpec, evaluator: Evaluator) -> str:
        assert worker.run.http
        return encode(http_call(worker.run.http, task.spec.input_value, evaluator))

    def why_files(self, task: Task, run: Run, evaluator: Evaluator) -> str | None:
        assert run.http
        if run.http.save_as:
            return "it has run.http.saveAs"
        if not files.digests_in(task.spec.input):
            return None
        body = _template(run.http, "body").render({"input": task.spec.input_value}, evaluator)
        return "run.http.body is a file" if files.is_file_value(body) else None

    def may_store_files(self, run: Run) -> bool:
        assert run.http
        return run.http.save_as is not None

    def timeouts(self, run: Run) -> Mapping[str, str | None]:
        assert run.http
        return {"run.http.timeout": run.http.timeout}

    def templates(self, run: Run) -> Iterable[Template]:
        assert run.http
        return (_template(run.http, field) for field in ("url", "query", "headers", "body"))

    def check(self, run: Run, variables: set[str]) -> None:
        assert run.http
        _check_url(run.http)
        check_headers("run.http", run.http.headers or (), run.http.secret_headers or (), variables)
        _check_body(run.http)

    def why_not_repeat(self, reason: str, exit_code: int | None, *, permanent: bool) -> str | None:
        return "the server has accepted the request" if was_accepted(reason, exit_code, permanent=permanent) else None


def was_accepted(reason: str, exit_code: int | None, *, permanent: bool) -> bool:
    """True if an attempt failed in this way only after the server had done the work."""
    # A body is only judged after an expected status. A lost or late reply is permanent only after one, too.
    is_unusable = reason in (Reason.INVALID_OUTPUT, Reason.TOO_LARGE)
    return exit_code == 0 or is_unusable or (permanent and reason in LOST_RESPONSE)


def _template(http: Http, field: str) -> Template:
    written = getattr(http, field)
    return Template.parse(value_of(written) if field in ("query", "body") else written, f"run.http.{field}")


def _invalid(message: str) -> Fault:
    return Fault(Reason.INVALID_SPEC, message)


def _check_url(http: Http) -> None:
    origin = ORIGIN.match(http.url)
    if not origin or int(origin["port"] or 0) > 0xFFFF:
        advice = "write it like https://api.example.com/orders/<% input.id %>, with no user and no expression before"
        raise _invalid(f"run.http.url must start with a fixed scheme and host; {advice} the first /")
    if any("#" in part for part in _parts(_template(http, "url")) if isinstance(part, str)):
        raise _invalid("run.http.url has a #fragment, which is never sent; remove it, or write %23")


def check_headers(field: str, plain: Iterable[str], secret: Sequence[SecretHeader], variables: set[str]) -> None:
    """Raise Fault if the name of one of the headers of `field` is invalid, or a secret one has no variable."""
    seen: set[str] = set()
    for name in (*plain, *(header.name for header in secret)):
        if not re.fullmatch(HEADER_NAME, name) or name.lower() in (*OWN_HEADERS, *seen):
            raise _invalid(f"{field}.headers: {quote(name)} is not a header's name, is set for you, or is given twice")
        seen.add(name.lower())
    for header in secret:
        if header.env not in variables:
            advice = "make this a Worker, and name it as the `env` of one of its access.secrets"
            raise _invalid(f"{field}.secretHeaders: there is no variable {quote(header.env)}; {advice}")


def _media_type(http: Http) -> str:
    given = next((value for name, value in (http.headers or {}).items() if name.lower() == "content-type"), JSON)
    if OPEN in given:
        raise _invalid("run.http.headers: Content-Type says how the body is encoded, so it cannot hold an expression")
    media_type = given.partition(";")[0].strip().lower()
    return JSON if media_type.endswith("+json") else media_type


def _check_body(http: Http) -> None:
    media_type, body = _media_type(http), _template(http, "body")
    if files.is_file_value(value_of(http.body)):
        raise _invalid(f"run.http.body is a file; {FROM_THE_INPUT}")
    if http.body is None or media_type == JSON or body.is_one_expression:
        return
    if not isinstance(http.body.value, dict if media_type == FORM else str):
        raise _invalid(f"run.http.body must be {'an object' if media_type == FORM else 'a string'} for {media_type}")
    if body.strings and media_type not in (FORM, "text/plain"):
        advice = "build the whole body in a step, and pass it as one expression"
        raise _invalid(f"run.http.body mixes text and expressions, which cannot be encoded for {media_type}; {advice}")


def _parts(template: Template) -> tuple[str | Expression, ...]:
    return template.tree.parts if isinstance(template.tree, TemplateString) else (template.tree,)


def http_call(http: Http, task_input: Any, evaluator: Evaluator) -> Object:
    """Return the request for this input, in the form that the worker SDK reads. May raise Fault."""
    scope = {"input": task_input}
    url = _url(_template(http, "url"), scope, evaluator)
    if query := _form(_template(http, "query").render(scope, evaluator) or {}, "run.http.query"):
        url += ("&" if "?" in url else "?") + query
    headers = _headers(_template(http, "headers").render(scope, evaluator) or {})
    content = _template(http, "body").render(scope, evaluator)
    file = _file_to_send(content, task_input) if files.is_file_value(content) else None
    body = None if http.body is None or file else _body(content, _media_type(http))
    return {key: value for key, value in (("bodyFile", file), ("saveAs", http.save_as)) if value} | {
        "method": http.method or ("GET" if http.body is None else "POST"),
        "url": url,
        "headers": ({} if http.body is None else {"content-type": BYTES if file else JSON}) | headers,
        "secretHeaders": [header.to_json() for header in http.secret_headers or ()],
        "body": body,
        "expectStatus": http.expect_status,
        "timeout": parse_duration(http.timeout or DEFAULT_TIMEOUT).total_seconds(),
    }


def _file_to_send(value: Object, task_input: Any) -> Object:
    if not files.digests_in(value) & files.digests_in(task_input):
        raise Fault(Reason.INVALID_INPUT, f"run.http.body gives a file that is not in the input; {FROM_THE_INPUT}")
    if files.FileValue.parse(value).is_directory:
        raise Fault(Reason.INVALID_INPUT, "run.http.body gives a directory; pack it into one file in a step before")
    return value


def _url(template: Template, scope: Object, evaluator: Evaluator) -> str:
    """Return the URL with each expression's value percent-encoded. Raise Fault if a value would change the path's
    shape.
    """
    text, data_at = "", []
    for part in _parts(template):
        if isinstance(part, str):
            text += percent_encoded(part, safe=KEPT_IN_A_URL)
            continue
        slot = TemplateString(template.field, (part,))
        value = Template(template.field, slot, (slot,)).render(scope, evaluator)
        if value is None or isinstance(value, dict | list):
            raise Fault(Reason.INVALID_INPUT, f"run.http.url: {part} gives {kind_of(value)}; give a string or a number")
        data_at += [] if "?" in text else [text.count("/")]
        text += percent_encoded(as_text(value), safe="")
    # An empty, "." or ".." segment would name another resource, however it is encoded.
    segments = text.partition("?")[0].split("/")
    if (odd := next((segments[at] for at in data_at if segments[at] in ("", ".", "..")), None)) is not None:
        raise Fault(Reason.INVALID_INPUT, f"run.http.url: the data makes the path segment {quote(odd)}; give a name")
    return text


def _form(fields: Any, place: str) -> str:
    if not isinstance(fields, dict):
        raise Fault(Reason.INVALID_INPUT, f"{place} is {kind_of(fields)}; a form needs an object")
    listed = ((name, value if isinstance(value, list) else [value]) for name, value in fields.items())
    pairs = [(name, as_text(value)) for name, values in listed for value in values if value is not None]
    return urlencode(pairs, quote_via=percent_encoded)


def _headers(rendered: Object) -> dict[str, str]:
    headers = {name.lower(): as_text(value) for name, value in rendered.items() if value is not None}
    for name, value in headers.items():
        if not (value.isascii() and value.isprintable()):
            advice = "encode it, as with base64.encode(bytes(…)), or send it in the body"
            place = path_text("run.http.headers", [name])
            raise Fault(Reason.INVALID_INPUT, f"{place} would hold a line break or other than ASCII; {advice}")
    return headers


def _body(value: Any, media_type: str) -> str:
    if media_type == FORM:
        return _form(value, "run.http.body")
    return encode(value) if media_type == JSON else as_text(value)
