"""These are the names by which the operator and the commands find the web server, and by which it names people."""

from reeve.api.names import GROUP

# The web server's Service and ServiceAccount, in the operator's namespace.
SERVICE = "reeve-web"
# What a namespace lets the server do. Each level includes those before it, and has a label on the Namespace.
LEVELS = {"read": f"{GROUP}/web", "review": f"{GROUP}/web-review", "operate": f"{GROUP}/web-operate"}
# This starts the user name and the groups of everyone who has signed in with OIDC.
SSO = "sso:"


def enable_command(namespace: str, level: str) -> str:
    return f"reeve enable {namespace} --add --web {level} | kubectl apply --server-side -f -"


def request_path(namespace: str, task: str, request: str) -> str:
    """Return the path of the page on which one request is decided. Notifications hold it, so it must not change."""
    return f"/ns/{namespace}/tasks/{task}/requests/{request}"
