"""The shipped manifests, and those that enable a namespace."""
