"""An OpenID Connect provider for tests, which signs in whoever fills in its form. It runs in a pod or in a thread.

It checks the client's secret, the redirect URI and PKCE, as a real one does. `claims` in the form is JSON that is laid
over the ID token's, and `key=other` has the token signed with a key that was never published.
"""

import base64
import hashlib
import json
import secrets
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import ECKey

CLIENT_ID, CLIENT_SECRET = "reeve", "only-for-tests"
KEY, OTHER_KEY = (ECKey.generate_key(parameters={"kid": "one"}) for _ in range(2))
FORM = b"""<form method=post><label>Email <input name=email></label> <label>Groups <input name=groups></label>
<button>Sign in</button></form>"""


class Provider(BaseHTTPRequestHandler):
    """`server.browser_address`, if it is set, is where a browser outside the cluster reaches it."""

    def do_GET(self):
        if self.path.startswith("/authorize"):
            return self._answer(200, FORM, {"Content-Type": "text/html"})
        if self.path == "/keys":
            return self._json({"keys": [KEY.as_dict(private=False)]})
        issuer = f"http://{self.headers['Host']}"
        return self._json(
            {
                "issuer": issuer,
                "authorization_endpoint": f"{self.server.browser_address or issuer}/authorize",
                "token_endpoint": f"{issuer}/token",
                "jwks_uri": f"{issuer}/keys",
                "id_token_signing_alg_values_supported": ["ES256"],
            }
        )

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/token":
            return self._token(form)
        asked = dict(parse_qsl(self.path.partition("?")[2]))
        self.server.codes[code := secrets.token_hex()] = asked | form
        back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
        return self._answer(303, b"", {"Location": back})

    def _token(self, form):
        given = self.server.codes.pop(form.get("code"), {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        client = "Basic " + base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        shown = (proof, form["redirect_uri"], self.headers["Authorization"])
        if shown != (given.get("code_challenge"), given.get("redirect_uri"), client):
            return self._json({"error": "invalid_grant"}, 400)
        now = int(time.time())
        claims = {
            "iss": f"http://{self.headers['Host']}",
            "aud": CLIENT_ID,
            "sub": "u-17",
            "iat": now,
            "exp": now + 300,
        }
        claims |= {"nonce": given["nonce"], "email": given["email"], "email_verified": True}
        claims |= {"groups": given.get("groups", "").split()} | json.loads(given.get("claims", "{}"))
        signed = jwt.encode({"alg": "ES256", "kid": "one"}, claims, OTHER_KEY if given.get("key") else KEY)
        return self._json({"access_token": "unused", "token_type": "Bearer", "id_token": signed})

    def _json(self, body, code=200):
        self._answer(code, json.dumps(body).encode(), {"Content-Type": "application/json"})

    def _answer(self, code, body, headers):
        self.send_response(code)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def provider(address, browser_address=None):
    server = ThreadingHTTPServer(address, Provider)
    server.codes, server.browser_address = {}, browser_address
    return server


if __name__ == "__main__":
    provider(("", 8080), sys.argv[1]).serve_forever()
