"""Reeve: a Kubernetes operator for the controller-worker pattern."""
