import json
import threading
import time
from unittest import mock

import aiohttp
import pytest
from yarl import URL

from reeve.web import settings
from reeve.web.sign_in import OidcAuthenticator, Provider, Secrets
from tests.support import oidc_provider
from tests.support.commands import reeve
from tests.support.local_server import run
from tests.support.web_site import site_of, text_of

AS_A_PAGE = {"headers": {"Accept": "text/html"}, "allow_redirects": False}
KEY = "k" * 32


@pytest.fixture(scope="module")
def issuer():
    with oidc_provider.provider(("127.0.0.1", 0)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def authenticator(issuer, url="http://reeve.test", client_secret=oidc_provider.CLIENT_SECRET, key=KEY):
    return OidcAuthenticator(Provider(url, issuer, "reeve", "openid email", "groups"), Secrets(client_secret, key))


async def way_back(browser, path="/inbox", **form):
    """Sign in at the provider, and return the path to which it sends the browser."""
    away = (await browser.get(path, **AS_A_PAGE)).headers["Location"]
    form = {"email": "ana@example.com", "groups": "managers"} | form
    async with aiohttp.request("POST", away, data=form, allow_redirects=False) as back:
        return URL(back.headers["Location"]).path_qs


def signed_in(world, issuer, client_secret=oidc_provider.CLIENT_SECRET, key="", **claims):
    """Return the status of the callback, and the text of a page afterwards."""

    async def scenario():
        async with site_of(world, ["list tasks"], authenticator(issuer, client_secret=client_secret)) as browser:
            callback = await browser.get(await way_back(browser, claims=json.dumps(claims), key=key), **AS_A_PAGE)
            return callback.status, (await text_of(browser, "/inbox"))[1]

    return run(scenario)


@pytest.mark.parametrize(
    ("claims", "who"),
    [
        ({}, "sso:ana@example.com, in the groups sso:managers."),
        ({"email_verified": "true", "groups": "one"}, "sso:ana@example.com, in the groups sso:one."),
        ({"email_verified": False, "groups": ["system:masters", 5]}, "sso:u-17, in the groups sso:system:masters."),
        ({"email_verified": "false", "groups": None}, "sso:u-17."),
    ],
)
def test_a_person_is_a_verified_address_or_else_the_subject(world, issuer, claims, who):
    status, text = signed_in(world, issuer, **claims)
    assert (status, f"You are {who}" in text) == (303, True)


@pytest.mark.parametrize(
    "fault",
    [
        {"key": "other"},
        {"aud": "other"},
        {"iss": "http://other.test"},
        {"nonce": "x"},
        {"exp": 1},
        {"client_secret": "x"},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_a_token_that_does_not_verify_signs_nobody_in(world, issuer, fault):
    status, text = signed_in(world, issuer, **fault)
    assert (status, "You are not signed in" in text) == (401, True)


def test_too_many_groups_are_refused_with_the_fix(world, issuer):
    assert signed_in(world, issuer, groups=[f"team-{number}" for number in range(200)])[0] == 303
    assert signed_in(world, issuer, groups=[f"{number**40:x}" for number in range(200)])[0] == 413


def test_a_sign_in_ends_only_in_the_browser_that_began_it_and_only_on_this_site(world, issuer):
    async def scenario():
        async with site_of(world, (), authenticator(issuer)) as browser:
            stolen = await way_back(browser)
            browser.session.cookie_jar.clear()
            first, second = await way_back(browser, "/inbox?for=others"), await way_back(browser, "/%2Felsewhere.test")
            answers = [await browser.get(path, **AS_A_PAGE) for path in (stolen, first, second, first)]
            return [answer.headers.get("Location", answer.status) for answer in answers]

    assert run(scenario) == [401, "http://reeve.test/inbox?for=others", "http://reeve.test/%2Felsewhere.test", 401]


def test_a_session_serves_on_another_replica_until_it_expires_or_the_key_changes(world, issuer):
    async def status(cookie, **options):
        async with site_of(world, (), authenticator(issuer, **options)) as browser:
            return (await browser.get("/", cookies={"reeve-session": cookie})).status

    async def scenario():
        async with site_of(world, (), authenticator(issuer)) as browser:
            session = (await browser.get(await way_back(browser), **AS_A_PAGE)).cookies["reeve-session"].value
        found = [await status(session), await status(session, key="n" * 32), await status(f"A{session[1:]}")]
        with mock.patch("time.time", return_value=time.time() + settings.SESSION_SECONDS + 5):
            return [*found, await status(session)]

    assert run(scenario) == [200, 401, 401, 401]


def test_cookies_are_bound_to_the_host_over_https(world, issuer):
    async def scenario():
        async with site_of(world, (), authenticator(issuer, "https://reeve.test")) as browser:
            return (await browser.get("/", **AS_A_PAGE)).headers["Set-Cookie"]

    cookie = run(scenario)
    assert cookie.startswith("__Host-reeve-sign-in-")
    assert {"HttpOnly", "Secure", "SameSite=Lax", "Path=/"} <= set(cookie.split("; "))


def test_a_provider_that_is_down_is_reported(world):
    async def scenario():
        async with site_of(world, (), authenticator("http://127.0.0.1:1")) as browser:
            return (await browser.get("/", **AS_A_PAGE)).status

    assert run(scenario) == 503


@pytest.mark.parametrize(("key", "said"), [(None, "needs the keys client-secret and session-key"), ("x", "rand -hex")])
def test_the_server_does_not_start_without_a_strong_key(tmp_path, key, said):
    (tmp_path / "client-secret").write_text("secret")
    if key:
        (tmp_path / "session-key").write_text(key)
    ended = reeve("web", "--url=https://reeve.test", "--issuer=https://id.test", "--client-id=a", "--secrets", tmp_path)
    assert (ended.code, said in ended.err) == (2, True)
