"""These are the receiver's fixed limits. Rates are for each replica."""

from datetime import timedelta

from reeve.api.limits import MIB

BODY_BYTES = 1 * MIB
BODY_SECONDS = 10
# For each address, before anything is known of the caller. Behind an Ingress, that is all callers together.
REQUESTS_A_SECOND, REQUEST_BURST = 500, 1000
# Verified deliveries, for each Trigger.
DELIVERIES_A_SECOND, DELIVERY_BURST = 50, 500
# Callbacks with the right token, for each Workflow.
CALLBACKS_A_SECOND, CALLBACK_BURST = 10, 50
# Requests under way. Each may hold a body in memory.
REQUESTS, REQUESTS_OF_A_NAMESPACE, REQUEST_WAIT_SECONDS = 128, 64, 2
# How long an event is remembered, and how often the records of older ones are deleted.
MEMORY = timedelta(hours=24)
SWEEP_SECONDS = 600
# How far the timestamp of a Standard Webhooks delivery may be from the present.
TOLERANCE = timedelta(minutes=5)
SECRET_SECONDS = 5
# How often a Trigger's Secret and template are checked for its status, and how often while one is not usable.
RECHECK_SECONDS, UNUSABLE_RECHECK_SECONDS = 60, 5
