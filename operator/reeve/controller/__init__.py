"""All that touches the outside: watches, the cache, the work queue, API calls, the Lease and health probes."""
