"""The shipped manifests: the whole install, and those that enable a namespace."""
