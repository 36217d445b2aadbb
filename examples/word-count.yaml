# A Worker with schemas, a fan-out over a list, and a branch that is skipped.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: count-words}
spec:
  description: Counts the words of a text
  run:
    image: busybox:stable
    script: printf %s "$INPUT_TEXT" | wc -w >"$REEVE_OUTPUT"
  inputSchema: {type: object, required: [text], properties: {text: {type: string}}}
  outputSchema: {type: integer}
---
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: word-count}
spec:
  input:
    texts:
    - every attempt is a Job
    - every Job has its own ServiceAccount
    - and nothing else
  steps:
  - name: count
    forEach: <% input.texts %>
    worker: count-words
    input: {text: <% item %>}
  - name: total
    input: {counts: <% steps.count.output %>}
    run:
      python: |
        def run(input, task):
            return sum(input["counts"])
  - name: complain
    when: <% steps.total.output > 100 %>
    run: {image: busybox:stable, command: [echo, too long]}
  output: {each: <% steps.count.output %>, total: <% steps.total.output %>}
