# An attempt's ServiceAccount, Role and bindings. RBAC alone would let the operator bind its own Role, and to anyone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-identities}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [serviceaccounts]}
    - {apiGroups: [rbac.authorization.k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [roles, rolebindings]}
  matchConditions:
  - name: the-operator
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
  variables:
  - {name: it, expression: dyn(object)}
  - {name: resource, expression: request.resource.resource}
  validations:
  - message: a ServiceAccount names no Secret, and mounts no token by default
    reason: Forbidden
    expression: |-
      variables.resource != 'serviceaccounts' || (!variables.it.?automountServiceAccountToken.orValue(true) &&
        !has(variables.it.secrets) && !has(variables.it.imagePullSecrets))
  - message: a Role allows only patching the status of the report of the same name, and watching that report
    reason: Forbidden
    expression: |-
      variables.resource != 'roles' || variables.it.rules.all(rule,
        [['taskreports/status', 'patch'], ['taskreports', 'watch']].exists(right, rule == {'apiGroups': ['reeve.dev'],
          'resources': [right[0]], 'resourceNames': [string(object.metadata.name)], 'verbs': [right[1]]}))
  # reports.yaml keeps the attempts on a shared account from each other's reports.
  - message: a binding has one subject, the attempt's ServiceAccount that it is named after, or for the report's Role a
      ServiceAccount that the Role reeve-grants lists
    reason: Forbidden
    expression: |-
      variables.resource != 'rolebindings' || (size(variables.it.?subjects.orValue([])) == 1 &&
        variables.it.subjects.all(subject, subject.kind == 'ServiceAccount' && subject.namespace == request.namespace &&
          (subject.name == object.metadata.name.split('.')[0] || (
            variables.it.roleRef.name == object.metadata.name && !object.metadata.name.contains('.') &&
            authorizer.group('').resource('serviceaccounts').namespace(request.namespace).name(subject.name)
              .check('use').allowed()))))
  - message: a binding is to the attempt's own Role, or to one that the Role reeve-grants lists
    reason: Forbidden
    expression: |-
      variables.resource != 'rolebindings' || (variables.it.roleRef.kind == 'Role' &&
        !(variables.it.roleRef.name in ['reeve-operator', 'reeve-grants']) &&
        (variables.it.roleRef.name == object.metadata.name.split('.')[0] ||
          authorizer.group('rbac.authorization.k8s.io').resource('roles').namespace(request.namespace)
            .name(variables.it.roleRef.name).check('bind').allowed()))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-identities}
spec: {policyName: reeve-identities, validationActions: [Deny]}
