# A planner doubles a number, one call a round, until it passes the goal.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: double}
spec:
  description: Doubles a number
  inputSchema: {type: object, required: [value], properties: {value: {type: integer}}}
  run: {image: busybox:stable, script: 'echo $((INPUT_VALUE * 2)) >"$REEVE_OUTPUT"'}
---
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: doubling-planner}
spec:
  run:
    python: |
      def run(input, task):
          value = input["history"][-1]["output"] if input["history"] else input["objective"]["start"]
          if value > input["objective"]["goal"]:
              return {"done": value}
          return {"calls": [{"worker": "double", "input": {"value": value}}]}
---
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: supervise}
spec:
  steps:
  - name: agent
    input: {start: 3, goal: 10}
    supervise: {planner: doubling-planner, workers: [double], maxRounds: 5, budget: {attempts: 10}}
  output: <% steps.agent.output %>
