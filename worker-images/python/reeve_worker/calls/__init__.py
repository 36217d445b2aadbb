"""The programs behind `run.llm` and `run.http`. The plain Python worker never imports them."""
