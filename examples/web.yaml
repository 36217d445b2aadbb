# A template to try the web UI with. Start it from its form, and correct the amount before you approve it.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: pay-refund}
spec:
  description: Pays a refund to the card that the order was paid with. This one only says so.
  inputSchema:
    type: object
    required: [order, amount]
    properties:
      order: {type: integer}
      amount: {type: number, maximum: 1000, title: Amount, description: In euros.}
  approval:
    groups: ["sso:managers", "system:masters", "kubeadm:cluster-admins"] # the last two are for a local cluster's admin
    editable: [amount]
    message: Refund <% input.amount %> euros for order <% input.order %>?
  run:
    image: busybox:stable
    script: |
      echo "Paying $INPUT_AMOUNT for order $INPUT_ORDER"
      echo "{\"paid\": $INPUT_AMOUNT}" >"$REEVE_OUTPUT"
---
apiVersion: reeve.dev/v1alpha1
kind: WorkflowTemplate
metadata: {name: refund-claim}
spec:
  input: {checks: [identity, delivery, fraud], problem: broken}
  inputSchema:
    type: object
    required: [order, amount, problem]
    properties:
      order: {type: integer, title: Order number}
      amount: {type: number, title: Amount, description: What the customer asks for.}
      problem: {enum: [broken, late, unwanted], title: Problem}
      checks: {type: array, items: {type: string}, title: Checks}
      photo: {type: object, required: [reeve.dev/file], title: Photo}
  schedules:
  - {name: practice, cron: 0 9 * * 1, timeZone: Europe/Berlin, suspend: true, input: {order: 1, amount: 5}}
  steps:
  - name: check
    forEach: <% input.checks %>
    input: {check: <% item %>}
    run: {image: busybox:stable, script: 'echo "The $INPUT_CHECK check has passed"'}
  - name: decide
    needs: [check]
    route:
      rules: [{label: decline, when: "<% input.problem == 'unwanted' %>"}]
      default: refund
  - name: pay
    when: <% steps.decide.output.label == 'refund' %>
    worker: pay-refund
    input: {order: <% input.order %>, amount: <% input.amount %>}
  - name: decline
    when: <% steps.decide.output.label == 'decline' %>
    run: {image: busybox:stable, command: [echo, We cannot refund this.]}
  - name: reply
    needs: [pay, decline]
    join: Any
    run: {image: busybox:stable, command: [echo, The customer has been told.]}
  output: <% steps.pay.output %>
