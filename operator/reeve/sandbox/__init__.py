"""Pure builders of what one attempt runs in: its ServiceAccount, report, Role, binding and Job."""
