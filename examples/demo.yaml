# What `make demo` runs: workers, an aggregator, a router and a validator. They are plain programs, not models.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: judge-mood}
spec:
  description: Says whether a review is happy, by its words
  inputSchema: {type: object, required: [text], properties: {text: {type: string}}}
  outputSchema: {enum: [happy, unhappy]}
  run:
    image: busybox:stable
    outputFormat: Text
    script: |
      if printf %s "$INPUT_TEXT" | grep -qiE 'late|broken|never'; then echo unhappy; else echo happy; fi >"$REEVE_OUTPUT"
---
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: demo}
spec:
  input:
    reviews: [The parcel was late, A lovely teapot, It arrived broken]
  steps:
  - name: judge
    forEach: <% input.reviews %>
    worker: judge-mood
    input: {text: <% item %>}
  - name: vote
    aggregate: {from: [judge], merge: Vote}
  - name: decide
    route:
      rules: [{label: apologize, when: "<% steps.vote.output.result == 'unhappy' %>"}]
      default: thank
  - name: thank
    when: <% steps.decide.output.label == 'thank' %>
    run: {image: busybox:stable, command: [echo, Thank you!]}
  - name: apologize
    when: <% steps.decide.output.label == 'apologize' %>
    run:
      python: |
        def run(input, task):
            return "We are sorry. We will do better." if task.feedback else "We will do better."
    validate:
      rules: [{check: "<% output.contains('sorry') %>", verdict: Revise, reason: Say sorry.}]
      maxRevisions: 1
  output: {mood: <% steps.vote.output.result %>, reply: <% steps.apologize.output %>}
