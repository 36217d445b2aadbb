# A runbook. One Worker may read the mailbox's Deployment, and another may scale it, each through a Role that is
# bound for one attempt. The second runs only after a person has approved its exact input, whoever calls it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: mailbox-reader}
rules: [{apiGroups: [apps], resources: [deployments], resourceNames: [mailbox], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: mailbox-scaler}
rules: [{apiGroups: [apps], resources: [deployments/scale], resourceNames: [mailbox], verbs: [patch]}]
---
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: inspect-mailbox}
spec:
  run:
    python: |
      import json, os, ssl, urllib.request
      from pathlib import Path

      ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")

      def run(input, task):
          server = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
          request = urllib.request.Request(
              f"{server}/apis/apps/v1/namespaces/{(ACCOUNT / 'namespace').read_text()}/deployments/mailbox",
              headers={"Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}"},
          )
          found = json.load(urllib.request.urlopen(request, context=ssl.create_default_context(cafile=ACCOUNT / "ca.crt")))
          return {"replicas": found["spec"]["replicas"], "ready": found["status"].get("readyReplicas", 0)}
  access: {roles: [{name: mailbox-reader}]}
---
apiVersion: reeve.dev/v1alpha1
kind: Worker
metadata: {name: scale-mailbox}
spec:
  inputSchema: {required: [replicas], properties: {replicas: {type: integer, minimum: 1, maximum: 3}}}
  approval: {groups: [reviewers], message: "Scale the mailbox to <% input.replicas %>?"}
  run:
    python: |
      import json, os, ssl, urllib.request
      from pathlib import Path

      ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")

      def run(input, task):
          server = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
          request = urllib.request.Request(
              f"{server}/apis/apps/v1/namespaces/{(ACCOUNT / 'namespace').read_text()}/deployments/mailbox/scale",
              json.dumps({"spec": {"replicas": input["replicas"]}}).encode(),
              {"Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}", "Content-Type": "application/merge-patch+json"},
              method="PATCH",
          )
          return json.load(urllib.request.urlopen(request, context=ssl.create_default_context(cafile=ACCOUNT / "ca.crt")))["spec"]
  access: {roles: [{name: mailbox-scaler}]}
---
# To give it something to do, first: kubectl scale deployment mailbox --replicas 0
apiVersion: reeve.dev/v1alpha1
kind: Workflow
metadata: {name: runbook}
spec:
  steps:
  - name: inspect
    worker: inspect-mailbox
    retry: {limit: 2}
  - name: mend
    when: <% steps.inspect.output.replicas == 0 %>
    worker: scale-mailbox
    input: {replicas: 1}
    retry: {limit: 2}
  output: {found: <% steps.inspect.output %>, mended: <% steps.mend.phase == 'Succeeded' %>}
