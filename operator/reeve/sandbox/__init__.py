"""This package builds the objects that one attempt runs in. It makes no API calls.

Start with `job`, which decides what a worker's pod looks like. `access` adds what the Worker asks for, `space` its
writable folders, and `transfers` what it takes to fetch and store files. `identity` builds the attempt's
ServiceAccount, TaskReport, Role and RoleBindings. `standby` adapts all of these for a pod that is started ahead.
"""
