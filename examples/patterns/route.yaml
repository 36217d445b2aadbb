# The first rule that holds gives the label; only that branch runs.
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: route}
spec:
  input: {intent: refund}
  steps:
  - name: triage
    route:
      rules:
      - {label: billing, when: "<% input.intent in ['refund', 'invoice'] %>"}
      default: general
  - name: billing
    when: <% steps.triage.output.label == 'billing' %>
    run: {image: busybox:stable, command: [echo, to the billing team]}
  - name: general
    when: <% steps.triage.output.label == 'general' %>
    run: {image: busybox:stable, command: [echo, to the front desk]}
  output: <% steps.triage.output.label %>
