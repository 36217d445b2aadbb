"""The schemes of verification, with the vectors that GitHub's docs and the Standard Webhooks libraries publish."""

from datetime import UTC, datetime

import pytest

from reeve.hooks.verification import SCHEMES, Message, key_of
from reeve.service.errors import Refused

SIGNED_AT = 1614265330
SIGNATURE = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
VECTORS = {
    "GitHub": (
        b"It's a Secret to Everybody",
        b"Hello, World!",
        {"x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"},
    ),
    "StandardWebhooks": (
        b"whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
        b'{"test": 2432232314}',
        {
            "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
            "webhook-timestamp": str(SIGNED_AT),
            "webhook-signature": SIGNATURE,
        },
    ),
    "Bearer": (b"token\n", b"{}", {"authorization": "bearer token"}),
}


def verify(scheme, *, secret=None, body=None, late=0, headers=None):
    right_secret, right_body, right_headers = VECTORS[scheme]
    message = Message(
        right_headers | (headers or {}), body or right_body, datetime.fromtimestamp(SIGNED_AT + late, UTC)
    )
    return SCHEMES[scheme](key_of(scheme, secret or right_secret), message)


def test_the_published_vectors_pass_and_name_their_events():
    assert verify("GitHub", headers={"x-github-delivery": "anything"}) == verify("GitHub")
    assert verify("StandardWebhooks", late=300) == "msg_p5jXN8AQM9LWM0D4loKWxJek"
    assert verify("StandardWebhooks", headers={"webhook-signature": f"v1,b2xk v1a,eA== {SIGNATURE}"})
    assert verify("Bearer") is None


@pytest.mark.parametrize(
    ("scheme", "change"),
    [
        *((scheme, {"secret": b"b3RoZXI="}) for scheme in VECTORS),
        *(
            (scheme, {"headers": {name: text}})
            for scheme in VECTORS
            for name in VECTORS[scheme][2]
            for text in ("", "é")
        ),
        ("GitHub", {"body": b"Hello, World?"}),
        ("StandardWebhooks", {"body": b'{"test":2432232314}'}),
        ("StandardWebhooks", {"late": 301}),
        ("StandardWebhooks", {"late": -301}),
        ("StandardWebhooks", {"headers": {"webhook-signature": SIGNATURE.replace("v1", "v2")}}),
        ("Bearer", {"headers": {"authorization": "Basic token"}}),
    ],
)
def test_any_change_is_refused(scheme, change):
    with pytest.raises(Refused) as refusal:
        verify(scheme, **change)
    assert refusal.value.code == 401


@pytest.mark.parametrize(
    ("scheme", "secret"), [("GitHub", b"\n"), ("StandardWebhooks", b"whsec_"), ("StandardWebhooks", b"a b")]
)
def test_a_secret_that_anyone_could_match_is_no_key(scheme, secret):
    with pytest.raises(ValueError, match=r"is empty|is not base64"):
        key_of(scheme, secret)
