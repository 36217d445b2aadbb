"""<% CEL %> templates and JSON Schema. What users wrote is evaluated behind `Evaluator`, where it can be killed."""
