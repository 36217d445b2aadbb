# Who decided is the API server's word. This holds for everyone, cluster admins and the operator included.
# Only the web server speaks for others: for people who have signed in to it, whose names all start with sso:.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-approvals}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [approvals]}
  variables:
  - {name: spec, expression: dyn(object).spec}
  - name: isWebServer
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve-web'
  validations:
  - message: "the web server's Approvals name only a user and groups that start with sso:"
    reason: Forbidden
    expression: |-
      !variables.isWebServer ||
      (variables.spec.by.startsWith('sso:') && variables.spec.?groups.orValue([]).all(group, group.startsWith('sso:')))
  # Elsewhere the prefix is left alone, since a cluster's own authentication may use it.
  - message: "in a namespace that has the web server, only that server may decide under a name that starts with sso:"
    reason: Forbidden
    expression: |-
      request.operation != 'CREATE' || variables.isWebServer ||
      dyn(namespaceObject).metadata.?labels[?'reeve.dev/web'].orValue('') != 'true' ||
      !(variables.spec.by.startsWith('sso:') || variables.spec.?groups.orValue([]).exists(group, group.startsWith('sso:')))
  - messageExpression: "'spec.by must be your own name, ' + request.userInfo.username"
    reason: Forbidden
    expression: request.operation != 'CREATE' || variables.isWebServer || variables.spec.by == request.userInfo.username
  - message: spec.groups must be some of your own; see kubectl auth whoami
    reason: Forbidden
    expression: |-
      request.operation != 'CREATE' || variables.isWebServer ||
      variables.spec.?groups.orValue([]).all(group, group in request.userInfo.groups)
  - message: a decision cannot be changed
    reason: Forbidden
    expression: |-
      request.operation == 'CREATE' || variables.spec == dyn(oldObject).spec
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-approvals}
spec: {policyName: reeve-approvals, validationActions: [Deny]}
