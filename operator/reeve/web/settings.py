"""These are the web UI's limits. docs/reference/web.md states them, so change both together."""

from reeve.api.limits import KIB, MIB

# How long an answer to "may this user read that?" is reused. A change is always checked afresh.
RIGHTS_SECONDS = 5
SESSION_SECONDS = 8 * 3600
SIGN_IN_SECONDS = 600
# An event stream ends after this, and the browser opens another, which proves its session again.
STREAM_SECONDS = 300
# A page is told to refresh at most this often, and at least that often, since durations grow by themselves.
FASTEST_REFRESH_SECONDS, SLOWEST_REFRESH_SECONDS = 0.25, 5
STREAMS_OF_A_USER = 100
# How long a page waits for a namespace's first list, before it is shown as loading.
LISTING_SECONDS = 2
# Everyone behind an Ingress has one address, so the limit for one user is the one that counts.
REQUESTS_A_SECOND, REQUEST_BURST = 1000, 2000
USER_REQUESTS_A_SECOND, USER_REQUEST_BURST = 100, 300
TRANSFERS, TRANSFERS_OF_A_NAMESPACE, TRANSFER_WAIT_SECONDS = 32, 8, 30
STALLED_DOWNLOAD_SECONDS = 60

PAGE_ROWS = 50
PAGE_ROUNDS = 20
LOG_LINES, LOG_BYTES, LOG_SECONDS = 2000, 512 * KIB, 15
PREVIEW_BYTES, IMAGE_BYTES = 16 * KIB, 10 * MIB
# The largest recording of a model call that is read, and how much of its messages is shown.
TRANSCRIPT_BYTES, MESSAGE_CHARACTERS, MESSAGES = 8 * MIB, 64_000, 100
# A Task's data is left out of the cache if it is larger, and is fetched when a page shows it.
CACHED_DATA_BYTES = 2 * KIB
