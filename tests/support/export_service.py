"""A service that calls back when an export is done. It runs in a pod.

POST /exports takes {replyTo, early}, and answers {job}. With `early`, it calls back before it answers.
PUT /JOB calls back, and answers with what the receiver said.
"""

import json
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

reply_to = []


def call_back(job):
    with urllib.request.urlopen(reply_to[job], json.dumps({"job": job}).encode(), timeout=30) as answer:
        return json.load(answer)


class Handler(BaseHTTPRequestHandler):
    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply_to.append(asked["replyTo"])
        job = reply_to.index(asked["replyTo"])
        self.answer({"job": job, "called": call_back(job) if asked["early"] else None})

    def do_PUT(self):
        self.answer(call_back(int(self.path[1:])))


if __name__ == "__main__":
    ThreadingHTTPServer(("", 8080), Handler).serve_forever()
