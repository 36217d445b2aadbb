"""This module renders the web server's manifests."""

import re
from dataclasses import dataclass

import yaml

from reeve.api import hooks
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.schema.fields import DNS_SUBDOMAIN
from reeve.install import receiver, shipped

# The server has a host to itself, because its pages share their origin's cookies with nothing else.
URL = r"^https?://([a-z0-9.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?/?$"
ISSUER = receiver.URL
# Kubernetes would expand $(NAME) in an argument.
WORDS = r"^[ -#%-~]+$"


@dataclass(frozen=True)
class SignIn:
    """Where people reach the web server, and how they sign in. None leaves a setting at the server's default."""

    url: str | None = None
    issuer: str | None = None
    client_id: str | None = None
    scopes: str | None = None
    groups_claim: str | None = None
    secret: str | None = None

    def check(self) -> None:
        """Raise ValueError if a setting is missing or malformed."""
        if not (self.url and self.issuer and self.client_id):
            raise ValueError("the web server needs all of --web-url, --web-issuer and --web-client-id")
        forms = (
            ("url", self.url, URL, "a URL like https://reeve.example.com, in lower case and with no path"),
            ("issuer", self.issuer, ISSUER, "the provider's issuer URL, like https://accounts.google.com"),
            ("client-id", self.client_id, WORDS, "one line of ASCII with no $"),
            ("scopes", self.scopes, WORDS, "scopes with spaces between them"),
            ("groups-claim", self.groups_claim, WORDS, "the name of a claim"),
            ("secret", self.secret, DNS_SUBDOMAIN, "the name of a Secret in reeve-system"),
        )
        for option, value, pattern, wanted in forms:
            if value is not None and not re.fullmatch(pattern, value):
                raise ValueError(f"--web-{option} takes {wanted}")


def objects(sign_in: SignIn) -> list[Object]:
    """Return the web server's objects. Raise ValueError for a bad setting."""
    sign_in.check()
    options = {name.replace("_", "-"): value for name, value in vars(sign_in).items() if value and name != "secret"}
    found = [body for path in shipped.files("web") for body in yaml.safe_load_all(path.read_text(encoding="utf-8"))]
    for body in found:
        if body["kind"] == Kind.SERVICE.title:
            body["metadata"]["annotations"] = {hooks.URL_ANNOTATION: sign_in.url}
        elif body["kind"] == Kind.DEPLOYMENT.title:
            pod = body["spec"]["template"]["spec"]
            pod["containers"][0]["args"] += [f"--{name}={value}" for name, value in options.items()]
            pod["volumes"][0]["secret"] |= {"secretName": sign_in.secret} if sign_in.secret else {}
    return found
