"""These are the names by which the operator and the commands find the receiver of webhooks and callbacks."""

from reeve.api.names import GROUP

# The receiver's Service and ServiceAccount, in the operator's namespace.
SERVICE = "reeve-hooks"
PORT = 8080
# An annotation on that Service, which gives the receiver's address from outside.
URL_ANNOTATION = f"{GROUP}/url"
# The label on each Namespace that the receiver serves.
LABEL = f"{GROUP}/hooks"
# The Role that lists the Secrets and templates which Triggers may name.
TRIGGERS_ROLE = "reeve-triggers"
INSTALL_COMMAND = "reeve manifests --hooks | kubectl apply --server-side -f -"


def enable_command(namespace: str, option: str = "--hooks") -> str:
    return f"reeve enable {namespace} --add {option} | kubectl apply --server-side -f -"


def address(url: str | None, home: str) -> str:
    """Return the URL that the admin gave, or else the one that works only inside the cluster."""
    return (url or f"http://{SERVICE}.{home}.svc:{PORT}").rstrip("/")
