"""Stands in for a model server in the cluster. Its answers are scripted; GET lists the requests that it got."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

requests = []


def plan(briefing):
    calls = [
        {"worker": "search-handbook", "input": {"word": "travel"}},
        {"worker": "account-balance", "input": {"account": "travel"}},
    ]
    said = [entry["comment"] for entry in briefing["history"] if "comment" in entry]
    if said:
        return {"done": f"Yes: {said[0]}"}
    return {"escalate": "This needs consent"} if briefing["history"] else {"notes": "", "calls": calls}


def answer(messages):
    system, last = messages[0]["content"], messages[-1]["content"]
    if "planner" in system:
        return json.dumps({"value": plan(json.loads(last))})
    if "validator" in system:
        return json.dumps({"verdict": "Allow" if "sorry" in last else "Revise", "reasons": ["Say sorry."]})
    if "topic" in system:
        return '{"topic": "billing"}'
    if "vendor" in system:
        found = re.search(r"from (.*)\. Total: (\S+)", last)
        return json.dumps({"vendor": found[1], "total": float(found[2])} if found else {"vendor": "", "total": 0})
    return "We are sorry, and will refund it." if "Say sorry." in last else "We will refund it."


class Handler(BaseHTTPRequestHandler):
    def reply(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        self.reply(requests)

    def do_POST(self):
        requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        choice = {"message": {"content": answer(requests[-1]["messages"])}, "finish_reason": "stop"}
        self.reply({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})


if __name__ == "__main__":
    ThreadingHTTPServer(("", 8080), Handler).serve_forever()
