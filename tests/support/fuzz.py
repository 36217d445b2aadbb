"""Coverage-guided fuzzing: python -m tests.support.fuzz PARSER [libFuzzer's options]. It needs atheris."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["reeve", "tests"]):
    from tests.support.parsers import PARSERS

SEEDS = {
    "delimiters": [
        "a <% x.?y['%>'][0] == \"b\" // c\n %> <% r'''\\''' in ['a', 'b'] %>",
        "<% a.map(x, x).filter(y, y) %>",
    ],
    "durations": ["1d2h3m4s5ms", "99999d999999h9999999m999999999s999999999ms"],
    "results": [
        '{"a": [1, 1.0, -1e21, "\\ud83d\\ude00\\u0000", null, true], "b": {"c": 9223372036854775807}}',
        "0.012",
        "1e-5",
    ],
    "manifests": [
        "a: &x {b: [1, 0o7, 1_0, .5, no]}\nc: {<<: *x}\n--- # d\n- !!int 1\n- |\n  e\n",
        '{"kind": "List", "items": [{}]}',
    ],
}

if __name__ == "__main__":
    name, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as corpus:
        for index, seed in enumerate(SEEDS[name]):
            Path(corpus, str(index)).write_text(seed)
        # The kubelet and the API server hand over only valid UTF-8.
        atheris.Setup([sys.argv[0], corpus, *options], lambda data: PARSERS[name](data.decode(errors="replace")))
        atheris.Fuzz()
