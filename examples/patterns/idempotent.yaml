# Three items, two orders: the worker runs twice. Apply it under another name and it does not run at all.
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: idempotent}
spec:
  steps:
  - name: charge
    forEach: [4711, 4712, 4711]
    input: {order: <% item %>}
    idempotencyKey: order-<% item %>
    run: {image: busybox:stable, outputFormat: Text, script: 'echo "paid $REEVE_IDEMPOTENCY_KEY" >"$REEVE_OUTPUT"'}
  output: <% steps.charge.output %>
