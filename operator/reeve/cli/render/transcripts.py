"""Prints a transcript as text, with all that models and tools wrote escaped and indented."""

from reeve.api.text import clip, printable
from reeve.cli.render.printing import safe_line
from reeve.client.transcript_entries import entries_of, spent_in
from reeve.client.transcripts import StepTranscript

LABEL_WIDTH = 10


def print_transcripts(steps: list[StepTranscript]) -> None:
    rounds = [(step.step, round_) for step in steps for round_ in step.rounds]
    for at, (step, round_) in enumerate(rounds):
        title = step + ("" if round_.number is None else f", round {round_.number}")
        print("\n" * bool(at) + f"{title}  ({spent_in(round_)})")
        for label, text in entries_of(round_):
            for number, line in enumerate(text.split("\n")):
                heading = "" if number else printable(clip(label, LABEL_WIDTH))
                print(f"  {heading:<{LABEL_WIDTH}} {safe_line(line)}".rstrip())
