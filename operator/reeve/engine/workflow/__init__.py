"""The graph: which steps may start, what an edit touches, and how a run is unwound. It makes Tasks, never pods."""
