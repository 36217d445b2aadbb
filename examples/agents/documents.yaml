# Invoices. They are unpacked onto a shared volume, with a checkpoint after each; a model extracts each to a schema;
# those that cannot be read are listed as missing; and a report is published.
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: unpack}
spec:
  run:
    python: |
      from pathlib import Path

      def run(input, task):
          texts = input["texts"]
          for index in range(task.checkpoint or 0, len(texts)):
              Path(f"/data/{index}.txt").write_text(texts[index])
              task.progress(index + 1, len(texts))
              task.save(index + 1)
          return list(range(len(texts)))
  access:
    volumes: [{claim: documents, mountPath: /data}]
---
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: read}
spec:
  inputSchema: {required: [number], properties: {number: {type: integer}}}
  run: {image: busybox:stable, outputFormat: Text, script: 'head -c 4000 "/data/$INPUT_NUMBER.txt" >"$REEVE_OUTPUT"'}
  access:
    volumes: [{claim: documents, mountPath: /data, readOnly: true}]
---
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: extract}
spec:
  concurrency: 2
  run:
    llm:
      baseURL: http://model:8080/v1
      model: small
      temperature: 0
      system: Extract the vendor and the total from this invoice. If it has no total, give 0.
      prompt: <% input.text %>
  outputSchema:
    required: [vendor, total]
    properties: {vendor: {type: string}, total: {type: number}}
  access: {networks: [services]}
---
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: publish}
spec:
  run:
    http:
      url: http://mailbox:8080/mails
      body:
        to: accounts@example.com
        subject: <% size(input.result) %> invoices, <% size(input.missing) %> unreadable
        body: <% input.result %>
  access: {networks: [services]}
---
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: documents}
spec:
  input:
    texts:
    - "Invoice from Example Paper. Total: 120 EUR."
    - "This page is left blank."
    - "Invoice from Example Ink. Total: 45.5 EUR."
  steps:
  - name: unpack
    worker: unpack
    input: {texts: <% input.texts %>}
  - name: read
    needs: [unpack] # it reads that step's files
    forEach: <% steps.unpack.output %>
    worker: read
    input: {number: <% item %>}
  - name: extract
    forEach: <% steps.read.output %>
    optional: true
    worker: extract
    input: {text: <% item %>}
    validate:
      rules: [{check: <% output.total > 0 %>, reason: no total was found}]
  - name: collect
    aggregate: {from: [extract], mode: BestEffort, minSuccess: 2}
  - name: publish
    worker: publish
    input: <% steps.collect.output %>
    retry: {limit: 3}
  output: {invoices: <% steps.collect.output.result %>, missing: <% steps.collect.output.missing %>}
