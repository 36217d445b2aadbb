# The web server faces the outside, so the API server holds it to templates and the controls, even if it is compromised.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-web}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [workflows, signals, approvals, filetickets]}
  matchConditions:
  - name: the-web-server
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve-web'
  variables:
  - {name: it, expression: dyn(object)}
  - {name: old, expression: dyn(oldObject)}
  - {name: isNew, expression: request.operation == 'CREATE'}
  - {name: controls, expression: "['suspend', 'cancel', 'resumes', 'reruns']"}
  validations:
  - message: the web server's objects have no finalizer
    reason: Forbidden
    expression: |-
      !variables.isNew || !has(variables.it.metadata.finalizers)
  - message: the web server's Workflows have only a template and an input, and no owner, label or annotation
    reason: Forbidden
    expression: |-
      !variables.isNew || request.resource.resource != 'workflows' ||
      (variables.it.spec.all(key, key in ['template', 'input']) &&
       ['ownerReferences', 'labels', 'annotations'].all(key, !(key in variables.it.metadata)))
  - message: of a Workflow's spec, the web server changes only suspend, cancel, resumes and reruns
    reason: Forbidden
    expression: |-
      variables.isNew ||
      (variables.it.spec.all(key, key in variables.controls || variables.old.spec[?key] == variables.it.spec[?key]) &&
       variables.old.spec.all(key, key in variables.controls || key in variables.it.spec))
  - message: of a Workflow's metadata, the web server changes only the annotation reeve.dev/released
    reason: Forbidden
    expression: |-
      variables.isNew ||
      (['ownerReferences', 'labels', 'finalizers'].all(key, variables.it.metadata[?key] == variables.old.metadata[?key]) &&
       [variables.it, variables.old].all(one, one.metadata.?annotations.orValue({}).all(key, key == 'reeve.dev/released' ||
         variables.it.metadata.?annotations[?key] == variables.old.metadata.?annotations[?key])))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-web}
spec: {policyName: reeve-web, validationActions: [Deny]}
