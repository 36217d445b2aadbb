"""The real cache, reconciler and engine on an in-memory cluster: behind `reeve simulate`, and most unit tests."""
