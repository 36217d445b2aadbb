"""The kinds as pydantic models: the one source of the CRDs and their field docs. Nothing here decides or calls out."""
