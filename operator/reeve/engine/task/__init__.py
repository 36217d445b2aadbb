"""One piece of work, from finding its Worker to its result. `decide` runs the table of stages."""
