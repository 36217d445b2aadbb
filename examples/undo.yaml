# Shipping fails, so the reservation is released, and `finally` tells how it ended.
# Set inStock to true and resumes to 1, apply it again, and it runs afresh.
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: undo}
spec:
  resumes: 0
  input: {inStock: false}
  steps:
  - name: reserve
    run: {image: busybox:stable, outputFormat: Text, script: 'echo "$REEVE_IDEMPOTENCY_KEY" >"$REEVE_OUTPUT"'}
    compensate:
      input: {reservation: <% output %>}
      run: {image: busybox:stable, script: 'echo "released $INPUT_RESERVATION"'}
  - name: ship
    needs: [reserve]
    input: {inStock: <% input.inStock %>}
    run:
      image: busybox:stable
      script: |
        [ "$INPUT_IN_STOCK" = true ] || { echo out of stock >"$REEVE_OUTPUT"; exit 65; }
  finally:
  - name: tell
    input: {phase: <% workflow.phase %>}
    run: {image: busybox:stable, script: 'echo "the order has $INPUT_PHASE"'}
