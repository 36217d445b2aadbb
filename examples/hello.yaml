# Two steps. The second reads the first one's output, which is all it takes to order them.
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: hello}
spec:
  input: {name: world}
  steps:
  - name: greet
    input: {name: <% input.name %>}
    run:
      image: busybox:stable
      outputFormat: Text
      script: echo "hello, $INPUT_NAME" >"$REEVE_OUTPUT"
  - name: shout
    input: {text: <% steps.greet.output %>}
    run:
      python: |
        def run(input, task):
            return input["text"].upper()
  output: <% steps.shout.output %>
