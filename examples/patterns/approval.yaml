# It waits, with no pod, until you run: reeve approve approval
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: approval}
spec:
  input: {amount: 900}
  steps:
  - name: refund
    input: {amount: <% input.amount %>}
    approval:
      groups: ["system:authenticated"] # anyone who may create Approvals here; name your own reviewers
      message: Refund <% input.amount %>?
      timeout: 1d
    run: {image: busybox:stable, script: 'echo "$INPUT_AMOUNT" >"$REEVE_OUTPUT"'}
  output: <% steps.refund.output %>
