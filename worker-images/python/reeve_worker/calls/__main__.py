"""python3 -m reeve_worker.calls llm|http|mcp FILE: makes the call that the operator has written to FILE."""

import json
import sys

from reeve_worker import calls, ending
from reeve_worker.runner import execute

if len(sys.argv) != 3 or sys.argv[1] not in ("llm", "http", "mcp"):
    sys.exit(__doc__)
end = ending.of_this_process()
program = calls.load(sys.argv[1])
with open(sys.argv[2], encoding="utf-8") as file:
    call = json.load(file)
sys.exit(execute(lambda: lambda _, task: program.run(call, task), "", repeatable=sys.argv[1] == "llm", ending=end))
