"""The `reeve` command, also installed as `kubectl-reeve`."""
