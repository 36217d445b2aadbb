"""The receiver, `reeve hooks`, turns webhooks into Workflows and callbacks into Signals.

`server.py` puts it together. A webhook (`webhooks.py`) is checked against its Trigger's Secret (`verification.py`), and
starts one run for each event (`deliveries.py`). `triggers.py` follows a namespace's Triggers and writes their status.
`callbacks.py` is the other route. The receiver keeps no state of its own, so any replica can answer any request.
"""
