# reeve simulate examples/agents/ticket.yaml -s examples/scenarios/ticket.yaml
input: {text: The app crashes when I log in.}
results:
  classify:
  - error: the model is overloaded
  - {output: {topic: technical}, tokens: 90}
  draft:
  - output: {text: Reinstall it.}
  - output: {text: We are sorry. Please install it again.}
  tone-check: {output: {verdict: Allow}}
  send: {output: {status: 201}}
decisions:
  draft: [{decision: Revise, comment: Be kinder.}, Approve]
expect:
  phase: Succeeded
  steps: {send: Succeeded}
  output: {team: technical, reply: We are sorry. Please install it again.}
