"""Reeve: a Kubernetes operator for the controller-worker pattern."""

VERSION = "0.1.0"
