"""Reads manifests as kubectl does, and finds offline what the API server or the operator would refuse."""
