# Four opinions, one of which fails; the most common of the rest wins.
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: aggregate}
spec:
  steps:
  - name: ask
    optional: true
    forEach: [cat, dog, crash, cat]
    input: {answer: <% item %>}
    run:
      image: busybox:stable
      outputFormat: Text
      script: '[ "$INPUT_ANSWER" != crash ] && echo "$INPUT_ANSWER" >"$REEVE_OUTPUT"'
  - name: vote
    aggregate: {from: [ask], mode: BestEffort, minSuccess: 3, merge: Vote}
  output: {winner: <% steps.vote.output.result %>, missing: <% size(steps.vote.output.missing) %>}
