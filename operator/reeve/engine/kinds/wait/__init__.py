"""The step kind `wait` waits for a duration, a time or a signal. Its Task runs no pod.

`kind.py` is the kind. `timer.py` waits for a time, and `signals.py` for a signal.
"""
