"""The benchmark: python -m hack.bench. docs/performance.md has the method."""
