# Attempts that share a ServiceAccount share its RBAC rights too, but a token also names its pod. The Job controller
# names a pod after its Job, with a hyphen and five characters, and the report has the Job's name.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-reports}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [UPDATE], resources: [taskreports/status]}
  matchConditions:
  - name: an-account-other-than-the-attempts-own
    expression: |-
      request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':') &&
      request.userInfo.username != 'system:serviceaccount:' + request.namespace + ':' + request.name
  validations:
  - message: on a shared ServiceAccount, only the attempt's own pod writes its report
    reason: Forbidden
    expression: |-
      request.userInfo.?extra[?'authentication.kubernetes.io/pod-name'].orValue([]).exists(pod,
        pod.startsWith(request.name + '-') && size(pod) == size(request.name) + 6)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-reports}
spec: {policyName: reeve-reports, validationActions: [Deny]}
---
# A standby pod runs what its report's spec says, with its Worker's Secrets.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-assignments}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [taskreports]}
  # By name and not by label, since the name is all that the pod watches.
  matchConditions:
  - name: of-a-standby-pod
    expression: object.metadata.name.matches('^reeve-job-standby-[0-9a-f]{20}$')
  validations:
  - message: only the operator creates or assigns a standby pod's report
    reason: Forbidden
    expression: |-
      request.userInfo.username == 'system:serviceaccount:reeve-system:reeve' || (request.operation == 'UPDATE' &&
        dyn(object).?spec == dyn(oldObject).?spec && dyn(object).metadata.?labels == dyn(oldObject).metadata.?labels)
  # Otherwise, in a namespace that an earlier release enabled, steps would be given pods that cannot be assigned.
  - message: the operator may not assign standby pods here; an admin can run reeve enable --add for this namespace again
    reason: Forbidden
    expression: |-
      request.operation != 'CREATE' || ['patch', 'delete'].all(verb,
        authorizer.group('reeve.dev').resource('taskreports').namespace(request.namespace).check(verb).allowed())
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-assignments}
spec: {policyName: reeve-assignments, validationActions: [Deny]}
