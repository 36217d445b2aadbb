"""Decisions: pure functions of observed objects, the time and an evaluator. No I/O, no clock, no randomness."""
