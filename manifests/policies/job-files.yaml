# Which containers may hold the token for the file service. jobs.yaml allows no other projected volume.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-job-files}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [batch], apiVersions: ["*"], operations: [CREATE], resources: [jobs]}
  matchConditions:
  - name: the-operator
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
  # Each policy that applies costs the API server three more copies of the Job.
  - name: uses-files
    expression: |-
      [dyn(object).spec.template].exists(pod, 'reeve.dev/files' in pod.?metadata.?labels.orValue({}) ||
        pod.spec.?volumes.orValue([]).exists(one, has(one.projected)) ||
        (pod.spec.containers + pod.spec.?initContainers.orValue([])).exists(one, one.name != 'worker'))
  variables:
  - {name: template, expression: dyn(object).spec.template}
  - name: containers
    expression: variables.template.spec.containers + variables.template.spec.?initContainers.orValue([])
  - {name: helpers, expression: "variables.containers.filter(one, one.name != 'worker')"}
  - name: tokens
    expression: variables.template.spec.?volumes.orValue([]).map(one, has(one.projected), one.name)
  - name: holders
    expression: |-
      variables.containers.filter(one, one.?volumeMounts.orValue([]).exists(mount, mount.name in variables.tokens))
  validations:
  - message: it uses the file service, which the Role reeve-grants does not list; see reeve enable --files
    reason: Forbidden
    expression: |-
      authorizer.group('reeve.dev').resource('services').namespace(request.namespace).name('files').check('use').allowed()
  - message: a helper container runs only Reeve's program for files
    reason: Forbidden
    expression: |-
      variables.helpers.all(one, !has(one.args) && !has(one.workingDir) &&
        one.?command.orValue([]) == ['python3', '-m', 'reeve_worker.files', string(one.name).replace('reeve-', '')])
  - message: only a helper container, or a program on the SDK that has no helpers, may mount the file service's token
    reason: Forbidden
    expression: |-
      variables.holders.all(one, one.name != 'worker' || (size(variables.helpers) == 0 &&
        size(one.?command.orValue([])) > 2 && one.command[0] == 'python3' && one.command[1] == '-m' &&
        string(one.command[2]).split('.')[0] == 'reeve_worker'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-job-files}
spec: {policyName: reeve-job-files, validationActions: [Deny]}
