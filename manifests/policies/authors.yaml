# A Workflow's Tasks and children are the operator's: forging or changing one would forge a step. The garbage collector,
# namespace deletion and admins pass by their wildcard rights, which cover `workflowtasks`, a name found only in RBAC.
# The Tasks that build Python environments are the operator's too, and so are their names.
# `backups` is another such name: whoever may `restore` it may write the objects that are labelled as being restored.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-tasks}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [tasks, workflows]}
  matchConditions:
  - name: anyone-else
    expression: request.userInfo.username != 'system:serviceaccount:reeve-system:reeve'
  variables:
  - name: reserved
    expression: |-
      [dyn(object), dyn(oldObject)].exists(it, it != null && (request.resource.resource == 'workflows'
        ? ['reeve.dev/workflow-uid', 'reeve.dev/parent-uid', 'reeve.dev/root-uid', 'reeve.dev/restoring'].exists(key,
            key in it.metadata.?labels.orValue({}))
        : it.metadata.?name.orValue('').matches('^reeve-environment-[0-9a-f]{20}$') ||
          it.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion.startsWith('reeve.dev/')) ||
          ['labels', 'annotations'].exists(marks,
            it.metadata[?marks].orValue({}).exists(key, key.startsWith('reeve.dev/') && key != 'reeve.dev/released'))))
  - name: restoring
    expression: |-
      'reeve.dev/restoring' in dyn(request.operation == 'CREATE' ? object : oldObject).metadata.?labels.orValue({}) &&
      authorizer.group('reeve.dev').resource('backups').namespace(request.namespace).check('restore').allowed()
  validations:
  - message: only the operator makes or changes a Workflow's Tasks and children; edit that Workflow, or for one of your
      own leave out reeve.dev/ labels, annotations and owners; to bring back a backup, use reeve restore with the role
      reeve-restorer
    reason: Forbidden
    expression: |-
      !variables.reserved || variables.restoring || (request.operation != 'CREATE' && authorizer.group('reeve.dev').resource('workflowtasks')
        .namespace(request.namespace).check(request.operation.lowerAscii()).allowed())
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-tasks}
spec: {policyName: reeve-tasks, validationActions: [Deny]}
---
# A warning, not a refusal: a GitOps tool may try a Workflow in the same sync that enables its namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-enabled}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [workflows, workflowtemplates, tasks, workers, triggers]}
  matchConditions:
  - name: anyone-else
    expression: request.userInfo.username != 'system:serviceaccount:reeve-system:reeve'
  validations:
  - messageExpression: |-
      'Reeve is not enabled in namespace ' + request.namespace + ', so nothing runs until an admin does: ' +
      'reeve enable ' + request.namespace + ' | kubectl apply --server-side -f -'
    expression: |-
      namespaceObject.metadata.?labels[?'reeve.dev/enabled'].orValue('') == 'true' &&
      authorizer.serviceAccount('reeve-system', 'reeve').group('batch').resource('jobs')
        .namespace(request.namespace).check('create').allowed()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-enabled}
spec: {policyName: reeve-enabled, validationActions: [Warn]}
---
# Whoever could write an IdempotencyRecord could forge a worker's result.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-keys}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [idempotencyrecords]}
  matchConditions:
  - name: anyone-else
    expression: request.userInfo.username != 'system:serviceaccount:reeve-system:reeve'
  validations:
  - message: only the operator writes an IdempotencyRecord; to free a key, delete its record; to bring back a backup, use
      reeve restore with the role reeve-restorer
    reason: Forbidden
    expression: |-
      request.operation == 'UPDATE' ? dyn(object).spec == dyn(oldObject).spec : (
        ['reeve.dev/restoring', 'velero.io/restore-name'].exists(key, key in object.metadata.?labels.orValue({})) &&
        authorizer.group('reeve.dev').resource('backups').namespace(request.namespace).check('restore').allowed())
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-keys}
spec: {policyName: reeve-keys, validationActions: [Deny]}
---
# A copy of an attempt's Job would run its worker again, with no Task to account for it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-copies}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: reeve.dev/task-uid, operator: Exists}]
    resourceRules:
    - {apiGroups: [batch], apiVersions: ["*"], operations: [CREATE], resources: [jobs]}
  matchConditions:
  - name: anyone-else
    expression: request.userInfo.username != 'system:serviceaccount:reeve-system:reeve'
  # An operator that runs against a kubeconfig has its user's name, and is known by its field manager instead. Any client
  # can claim that, which is acceptable because this policy only guards against accidents.
  - name: not-an-operator-run-by-hand
    expression: "!has(request.options.fieldManager) || request.options.fieldManager != 'reeve'"
  validations:
  - message: an attempt's Job or pod cannot be restored, since its worker would run again; leave out what has the label
      reeve.dev/task-uid
    reason: Forbidden
    expression: "false"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-copies}
spec: {policyName: reeve-copies, validationActions: [Deny]}
---
# The same for pods. It is a policy of its own, so that its selector spares every other pod the cost of a check.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-copied-pods}
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: reeve.dev/task-uid, operator: Exists}, {key: velero.io/restore-name, operator: Exists}]
    resourceRules:
    - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [pods]}
  validations:
  - message: an attempt's Job or pod cannot be restored, since its worker would run again; leave out what has the label
      reeve.dev/task-uid
    reason: Forbidden
    expression: "false"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-copied-pods}
spec: {policyName: reeve-copied-pods, validationActions: [Deny]}
