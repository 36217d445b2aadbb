# A research agent. A model plans, with two tools and a budget; Reeve runs each call with that tool's own access.
# When the planner is unsure, or out of rounds, a person is asked, and their comment goes back to it.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: search-handbook}
spec:
  description: Finds the rules of the company handbook that mention a word
  inputSchema: {required: [word], properties: {word: {type: string}}}
  run:
    python: |
      HANDBOOK = [
          "Travel is paid from the account named travel.",
          "Travel that costs over half of its account's balance needs a manager's consent.",
          "Books are paid from the account named library.",
      ]

      def run(input, task):
          return [rule for rule in HANDBOOK if input["word"].lower() in rule.lower()]
---
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: account-balance}
spec:
  description: Gives the balance of an account, in cents
  inputSchema: {required: [account], properties: {account: {type: string}}}
  run:
    http: {url: "http://ledger:8080/accounts/<% input.account %>"}
  access: {networks: [services]}
---
# As a planner, a model is handed the objective, the tools, the history and the form of a plan.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: researcher}
spec:
  run:
    llm:
      baseURL: http://model:8080/v1
      model: small
      system: Look things up before you answer. Escalate what needs someone's consent.
  outputSchema: {properties: {done: {type: string}}}
  access: {networks: [services]}
---
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: research}
spec:
  input: {question: "May I book a trip for 7000 cents?"}
  steps:
  - name: agent
    input: <% input.question %>
    supervise:
      planner: researcher
      workers: [search-handbook, account-balance]
      maxRounds: 5
      budget: {attempts: 15, tokens: 20000}
    escalate: {groups: [reviewers], timeout: 1d}
  output: {answer: <% steps.agent.output %>}
