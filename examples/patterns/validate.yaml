# A validator sends the first draft back, and the second passes.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: manners}
spec:
  run:
    python: |
      def run(input, task):
          if "please" in input["output"]:
              return {"verdict": "Allow"}
          return {"verdict": "Revise", "reasons": ["please"]}
---
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: validate}
spec:
  steps:
  - name: draft
    run:
      python: |
        def run(input, task):
            return ", ".join([task.previous_output or "Pay the invoice", *task.feedback])
    validate:
      rules: [{check: <% size(output) <= 80 %>, reason: too long for a text message}]
      worker: manners
      maxRevisions: 2
  output: <% steps.draft.output %>
