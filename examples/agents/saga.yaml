# A payment as a saga. The buyer pays, the seller is credited, and the carrier's fee is taken from the seller, who
# cannot cover it: so both entries are reversed, last first. With a feeCents of 500 it goes through.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: book}
spec:
  description: Books one entry in the ledger
  inputSchema:
    required: [account, cents]
    properties: {account: {type: string}, cents: {type: integer}}
  run:
    http:
      url: http://ledger:8080/entries
      body: <% input %>
      secretHeaders: [{name: Authorization, env: LEDGER_TOKEN, prefix: "Bearer "}]
  access:
    secrets: [{name: ledger, key: token, env: LEDGER_TOKEN}]
    networks: [services]
---
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: saga}
spec:
  input: {cents: 2500, feeCents: 99000}
  steps:
  - name: debit
    worker: book
    input: {account: buyer, cents: <% -input.cents %>}
    retry: {limit: 5} # with the same Idempotency-Key, so the ledger books it once
    compensate:
      worker: book
      # If the debit's outcome is unknown, `output` is null: this then fails, and a person must look.
      input: {account: buyer, cents: <% input.cents %>, reverses: <% output.body.id %>}
      retry: {limit: 5}
  - name: credit
    needs: [debit]
    worker: book
    input: {account: seller, cents: <% input.cents %>}
    retry: {limit: 5}
    compensate:
      worker: book
      input: {account: seller, cents: <% -input.cents %>, reverses: <% output.body.id %>}
      retry: {limit: 5}
  - name: fee
    needs: [credit]
    worker: book
    input: {account: seller, cents: <% -input.feeCents %>}
    retry: {limit: 5} # not spent on the ledger's 402, which is final
