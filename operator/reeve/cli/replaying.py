"""Runs a recorded Python step in a process of its own on this machine. `reeve_worker/replay.py` is that process."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import reeve_worker
from reeve.api.data import encode
from reeve.api.environments import used_by
from reeve.api.files import FileValue
from reeve.cli.exits import FAILED, fail
from reeve.client.replay import Recording
from reeve.engine.task_stages.attempt.attempt_input import input_variables
from reeve_worker.environments.install import check, install
from reeve_worker.errors import AttemptFailed

STDERR = 2


@dataclass(frozen=True)
class Replay:
    recording: Recording
    # An empty folder for all that the replay needs, which the caller removes.
    folder: Path
    # An interpreter that has the step's packages already, or None to install them.
    python: str | None = None

    def install_requirements(self) -> Path | None:
        """Install the requirements at the versions that the cluster used, and return their folder, if there is one."""
        requirements, installed = self.recording.worker.run.requirements, used_by(self.recording.task)
        if self.python or not requirements:
            return None
        target, pins = self.folder / "packages", self.folder / "pins.txt"
        try:
            # As constraints, since a package may have other dependencies on this machine than on Linux.
            check(versions := installed.packages if installed else ())
            pins.write_text("\n".join(versions), encoding="utf-8")
            install(requirements, str(target), ["--quiet"], {"UV_CONSTRAINT": pins.as_uri()})
        except AttemptFailed as error:
            fail(
                f"cannot install the requirements: {error}; or pass --python with an interpreter that has them", FAILED
            )
        return target

    def run(self, source: Path, downloaded: Mapping[FileValue, Path], directory: Path, *, pdb: bool) -> str | None:
        """Run the source in the directory, and return its output as JSON text, or None if it failed."""
        packages = self.install_requirements()
        plan = {
            "source": str(source.absolute()),
            "folder": str(self.folder),
            "packages": packages and str(packages),
            "files": [(value.to_json(), str(path)) for value, path in downloaded.items()],
            "pdb": pdb,
        }
        (self.folder / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
        # As in a pod, the step cannot import what this command depends on (-S), or what is in its directory (-P).
        interpreter = [self.python] if self.python else [sys.executable, "-S"]
        words = [*interpreter, "-P", "-m", "reeve_worker.replay", str(self.folder / "plan.json")]
        # Ctrl-C belongs to the step or its debugger. A handler, unlike SIG_IGN, is not inherited.
        handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            done = subprocess.run(words, cwd=directory, env=self._variables(), stdout=STDERR, check=False)
        finally:
            signal.signal(signal.SIGINT, handler)
        output = self.folder / "output.json"
        if done.returncode:
            return None
        return output.read_text(encoding="utf-8") if output.exists() else "null"

    def _variables(self) -> dict[str, str]:
        """Write the files that an attempt is handed and a copy of the SDK, and return the variables that name them."""
        given, about, sdk = self.recording.task.corrected_spec.input_value, self.recording.about, self.folder / "sdk"
        shutil.copytree(Path(reeve_worker.__file__).parent, sdk / "reeve_worker")
        for name, value in (("input", given), ("task", about)):
            (self.folder / f"{name}.json").write_text(encode(value), encoding="utf-8")
        return {
            **{name: value for name, value in os.environ.items() if not name.startswith("REEVE_")},
            **input_variables(given),
            **(self.recording.worker.run.env or {}),
            **{f"REEVE_{name.upper()}": str(self.folder / f"{name}.json") for name in ("input", "task", "output")},
            "REEVE_ATTEMPT": str(about["attempt"]),
            "REEVE_REVISION": str(about["revision"]),
            "REEVE_IDEMPOTENCY_KEY": about["idempotencyKey"],
            "PYTHONPATH": str(sdk),
            "PYTHONUNBUFFERED": "1",
        }
