"""Each module handles the routes of one screen. A handler takes a `Visit`, and its name labels its metrics."""
