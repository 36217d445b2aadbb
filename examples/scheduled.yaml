# A template with a schedule, and another that runs it once for each region, as child Workflows.
# Run it now with: reeve run examples/scheduled.yaml --workflow all-regions
apiVersion: reeve.dev/v1alpha1
kind: WorkflowTemplate
metadata: {name: region-report}
spec:
  input: {unit: orders}
  inputSchema: {type: object, required: [region]}
  steps:
  - name: count
    input: {region: <% input.region %>, unit: <% input.unit %>}
    run: {image: busybox:stable, outputFormat: Text, script: 'echo "${#INPUT_REGION} $INPUT_UNIT" >"$REEVE_OUTPUT"'}
  output: <% steps.count.output %>
---
apiVersion: reeve.dev/v1alpha1
kind: WorkflowTemplate
metadata: {name: all-regions}
spec:
  input: {regions: [north, east]}
  budget: {attempts: 10}
  schedules:
  - {name: mornings, cron: "30 6 * * MON-FRI", timeZone: Europe/Berlin, keep: 5}
  steps:
  - name: report
    forEach: <% input.regions %>
    template: region-report
    input: {region: <% item %>}
  output: {reports: <% steps.report.output %>}
