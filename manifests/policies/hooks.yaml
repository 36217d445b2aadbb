# The receiver faces the outside, so the API server holds it to starting granted templates, even if it is compromised.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-hooks}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [workflows, signals, deliveries]}
  matchConditions:
  - name: the-receiver
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve-hooks'
  variables:
  - {name: it, expression: dyn(object)}
  - {name: isWorkflow, expression: request.resource.resource == 'workflows'}
  validations:
  - message: the receiver's objects have no finalizer
    reason: Forbidden
    expression: |-
      !has(variables.it.metadata.finalizers)
  - message: the receiver's Workflows have only a template and an input
    reason: Forbidden
    expression: |-
      !variables.isWorkflow || variables.it.spec.all(key, key in ['template', 'input'])
  - message: the receiver's Workflows have no owner, and of Reeve's labels and annotations only reeve.dev/trigger
    reason: Forbidden
    expression: |-
      !variables.isWorkflow || (!has(variables.it.metadata.ownerReferences) && ['labels', 'annotations'].all(marks,
        variables.it.metadata[?marks].orValue({}).all(key, !key.startsWith('reeve.dev/') || key == 'reeve.dev/trigger')))
  - message: this template is not granted to Triggers; see reeve enable --trigger-template
    reason: Forbidden
    expression: |-
      !variables.isWorkflow || (has(variables.it.spec.template) && authorizer.group('reeve.dev')
        .resource('workflowtemplates').namespace(request.namespace).name(variables.it.spec.template).check('use').allowed())
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-hooks}
spec: {policyName: reeve-hooks, validationActions: [Deny]}
