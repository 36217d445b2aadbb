# The first attempt dies half-way. The second starts from the last checkpoint.
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: checkpoint}
spec:
  steps:
  - name: add-up
    input: {upTo: 10}
    retry: {limit: 1}
    run:
      python: |
        def run(input, task):
            state = task.checkpoint or {"next": 1, "sum": 0}
            first = state["next"]
            for number in range(first, input["upTo"] + 1):
                if number == 6 and task.attempt == 1:
                    raise ConnectionError("the database went away")
                state = {"next": number + 1, "sum": state["sum"] + number}
                task.progress(number, input["upTo"])
                task.save(state)
            return {"sum": state["sum"], "resumedAt": first}
  output: <% steps.add_up.output %>
