"""Every option of `reeve manifests` and `reeve enable`, beside the chart's values that mean the same."""

import yaml

from hack.chart.values import BY_NAME, grant_key
from reeve.api.grants import Grantable
from reeve.install.enable import PAIRS
from tests.support.commands import reeve

GRANTED = {kind: ['k={{ .v }} "x": #', "no=1"] if kind in PAIRS else ["no", "123", "no"] for kind in BY_NAME}
GRANTED |= {Grantable.USER_ID: ["platform"], Grantable.MUTATION: ["annotation:a.io/*", "field:affinity"]}
GRANTED |= {Grantable.PYTHON_INDEX: ["https://a.test:8/b%20c/"], Grantable.PYTHON_NETWORK: ["no"]}
GRANTED |= {Grantable.PYTHON_SECRET: ["123"]}

# Each case is a command's options, and the values that mean the same. Together they must use every option.
MANIFESTS = [
    ({}, {}),
    (
        {"--registry": ["r.test/a/"], "--shard": ["big", "123"], "--image-pull-secret": ["one", "no"]},
        {"registry": "r.test/a/", "operator": {"shards": ["big", "123"]}, "imagePullSecrets": ["one", "no"]},
    ),
    (
        {"--registry": ["unused.test"], "--operator-image": ["r.test/o@sha256:1f"], "--python-image": ["r.test/p:2"]},
        {"registry": "unused.test", "operatorImage": "r.test/o@sha256:1f", "pythonImage": "r.test/p:2"},
    ),
    ({"--files": [], "--registry": ["r.test"]}, {"files": {"enabled": True}, "registry": "r.test"}),
    ({"--hooks": [], "--registry": ["r.test"]}, {"hooks": {"enabled": True}, "registry": "r.test"}),
    (
        {"--hooks-url": ["https://h.test/in"], "--image-pull-secret": ["one"]},
        {"hooks": {"enabled": True, "url": "https://h.test/in"}, "imagePullSecrets": ["one"]},
    ),
    (
        {"--web-url": ["https://r.test"], "--web-issuer": ["https://id.test/a"], "--web-client-id": ["123"]},
        {"web": {"enabled": True, "url": "https://r.test", "issuer": "https://id.test/a", "clientId": "123"}},
    ),
    (
        {"--web-url": ["http://r.test:81/"], "--web-issuer": ["https://id.test"], "--web-client-id": ["a: b"]}
        | {"--web-scopes": ["openid groups"], "--web-groups-claim": ["roles"], "--web-secret": ["no"]},
        {
            "web": {"enabled": True, "url": "http://r.test:81/", "issuer": "https://id.test", "clientId": "a: b"}
            | {"scopes": "openid groups", "groupsClaim": "roles", "secret": "no"}
        },
    ),
    ({"--files-volume-size": ["1Ti"]}, {"files": {"enabled": True, "volume": {"size": "1Ti"}}}),
    (
        {"--files-bucket": ["s3://a/b"], "--files-secret": ["no"], "--image-pull-secret": ["one"]},
        {"files": {"enabled": True, "bucket": "s3://a/b", "secret": "no"}, "imagePullSecrets": ["one"]},
    ),
]
ENABLE = [
    ({}, {"namespaces": {"123": {"grants": {"secrets": []}}}}),
    (
        {kind.option: names for kind, names in GRANTED.items()} | {"--shard": ["big"]},
        {
            "namespaces": {
                "123": {"shard": "big", "grants": {grant_key(kind): names for kind, names in GRANTED.items()}}
            }
        },
    ),
    (
        {"--api-server": ["10.0.0.1:6443", "10.1.0.0/28:443", "[fd00::1]:443"]},
        {"namespaces": {"123": {}}, "apiServer": ["10.0.0.1:6443", "10.1.0.0/28:443", "[fd00::1]:443"]},
    ),
    ({"--cilium": []}, {"namespaces": {"123": {}}, "cilium": True}),
    (
        {"--cilium": [], "--api-server": ["10.0.0.1:8443", "10.0.0.2:8443", "10.1.0.1:443"]},
        {"namespaces": {"123": {}}, "cilium": True, "apiServer": ["10.0.0.1:8443", "10.0.0.2:8443", "10.1.0.1:443"]},
    ),
    ({"--web": ["read"]}, {"namespaces": {"123": {"web": "read"}}}),
    ({"--web": ["review"], "--hooks": []}, {"namespaces": {"123": {"web": "review", "hooks": True}}}),
    ({"--web": ["operate"]}, {"namespaces": {"123": {"web": "operate"}}}),
    ({"--hooks": []}, {"namespaces": {"123": {"hooks": True}}}),
    (
        {"--files": [], "--trigger-secret": ["no", "123"], "--trigger-template": ["a.b"]},
        {"namespaces": {"123": {"files": True, "triggerSecrets": ["no", "123"], "triggerTemplates": ["a.b"]}}},
    ),
    ({"--files": [], "--secret": ["a"]}, {"namespaces": {"123": {"files": True, "grants": {"secrets": ["a"]}}}}),
    (
        {"--keep-logs": [], "--api-server": ["10.0.0.1:443"]},
        {"namespaces": {"123": {"keepLogs": True}}, "apiServer": ["10.0.0.1:443"]},
    ),
]
# These say which cluster to ask, and not what to print.
NOT_VALUES = {"--kubeconfig", "--context", "--add"}


def by_name(stream):
    """Return the objects of a YAML stream by kind, namespace and name."""
    bodies = [body for body in yaml.load_all(stream, Loader=yaml.CSafeLoader) if body]
    found = {(body["kind"], body["metadata"].get("namespace"), body["metadata"]["name"]): body for body in bodies}
    assert len(found) == len(bodies), "an object is there twice"
    return found


def printed(options, *words):
    """Run the command. An option with no arguments is a switch."""
    given = [word for option, some in options.items() for word in [f"{option}={one}" for one in some] or [option]]
    said = reeve(*words, *given)
    assert said.code == 0, said.err
    return by_name(said.out)
