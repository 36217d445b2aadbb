# What the operator makes for an attempt is named and labelled as Reeve's, and it changes or deletes nothing else.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-children}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [batch], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [jobs]}
    - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [serviceaccounts]}
    - {apiGroups: [rbac.authorization.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [roles, rolebindings]}
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [taskreports]}
  matchConditions:
  - name: the-operator
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
  variables:
  - name: meta
    expression: "dyn(request.operation == 'CREATE' ? object : oldObject).metadata"
  - name: labels
    expression: |-
      ['app.kubernetes.io/managed-by', 'reeve.dev/workflow', 'reeve.dev/workflow-uid', 'reeve.dev/step',
       'reeve.dev/task', 'reeve.dev/task-uid', 'reeve.dev/job', 'reeve.dev/worker', 'reeve.dev/standby'] +
      ['controller-uid', 'job-name', 'batch.kubernetes.io/controller-uid', 'batch.kubernetes.io/job-name']
  # platform.yaml checks these.
  - name: settings
    expression: "variables.meta.?annotations[?'reeve.dev/platform'].orValue('').split(' ')"
  # A ServiceAccount's annotations are checked by reeve-grants.
  - name: unlisted
    expression: |-
      variables.meta.?labels.orValue({}).map(key, !(key in variables.labels) &&
        ![string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=label:' + name in variables.settings),
        'label:' + string(key)) +
      variables.meta.?annotations.orValue({}).map(key,
        key != 'reeve.dev/platform' && request.resource.resource != 'serviceaccounts' &&
        ![string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=annotation:' + name in variables.settings),
        'annotation:' + string(key))
  validations:
  - message: nothing runs in the operator's own namespace
    reason: Forbidden
    expression: |-
      request.namespace != 'reeve-system'
  - message: it must be named reeve-job-… and carry the label reeve.dev/task-uid
    reason: Forbidden
    expression: |-
      variables.meta.name.startsWith('reeve-job-') && 'reeve.dev/task-uid' in variables.meta.?labels.orValue({})
  - message: it may carry only Reeve's labels and annotations, and those that reeve enable --mutation lists
    messageExpression: |-
      'it has labels or annotations that Reeve did not set; if a webhook adds them, add to reeve enable: --mutation ' +
      variables.unlisted.join(' --mutation ')
    reason: Forbidden
    expression: |-
      request.operation != 'CREATE' || size(variables.unlisted) == 0
  - message: it may carry no finalizer
    reason: Forbidden
    expression: |-
      request.operation != 'CREATE' || !has(variables.meta.finalizers)
  - message: its one owner must be a Task or an attempt's ServiceAccount, or for a standby pod a Workflow, a Worker or its
      report
    reason: Forbidden
    expression: |-
      request.operation != 'CREATE' || (size(variables.meta.?ownerReferences.orValue([])) == 1 &&
        variables.meta.ownerReferences.all(owner, (owner.kind == 'Task' && owner.apiVersion.startsWith('reeve.dev/')) ||
          (owner.kind == 'ServiceAccount' && owner.name.startsWith('reeve-job-')) ||
          ('reeve.dev/standby' in variables.meta.labels && owner.apiVersion.startsWith('reeve.dev/') &&
            owner.kind in ['Workflow', 'Worker', 'TaskReport'])))
  - message: only a Job or a report may be changed
    reason: Forbidden
    expression: |-
      request.operation != 'UPDATE' || request.resource.resource in ['jobs', 'taskreports']
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-children}
spec: {policyName: reeve-children, validationActions: [Deny]}
---
# The operator's three changes to what runs: releasing a Job, stopping a worker's pod, and handing a standby pod to a Task.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-changes}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [batch], apiVersions: ["*"], operations: [UPDATE], resources: [jobs]}
    - {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [pods]}
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [UPDATE], resources: [taskreports]}
  matchConditions:
  - name: the-operator
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
  variables:
  - {name: new, expression: dyn(object)}
  - {name: old, expression: dyn(oldObject)}
  # This is the one change that sets a standby pod's empty task-uid.
  - name: isHandover
    expression: |-
      'reeve.dev/standby' in variables.old.metadata.?labels.orValue({}) &&
      variables.old.metadata.labels[?'reeve.dev/task-uid'].orValue('-') == '' &&
      variables.new.metadata.?labels[?'reeve.dev/task-uid'].orValue('') != ''
  - name: fields
    expression: |-
      request.resource.resource == 'jobs' ? ['suspend'] : request.resource.resource == 'pods' ? ['activeDeadlineSeconds'] :
        variables.isHandover ? ['task', 'attempt', 'assignment'] : []
  - name: settable
    expression: |-
      !variables.isHandover ? [] :
        ['reeve.dev/workflow', 'reeve.dev/workflow-uid', 'reeve.dev/step', 'reeve.dev/task', 'reeve.dev/task-uid'].filter(key,
          key in variables.new.metadata.labels && variables.old.metadata.labels[?key].orValue('') == '')
  # A webhook runs again on these changes, and may set its labels and annotations anew.
  - name: settings
    expression: "variables.old.metadata.?annotations[?'reeve.dev/platform'].orValue('').split(' ')"
  validations:
  - message: it is not a worker's pod
    reason: Forbidden
    expression: |-
      request.resource.resource != 'pods' || (
        variables.old.metadata.name.startsWith('reeve-job-') &&
        'reeve.dev/task-uid' in variables.old.metadata.?labels.orValue({}))
  - message: only a Job's suspend or a pod's activeDeadlineSeconds may be changed, and a standby pod assigned once
    reason: Forbidden
    expression: |-
      [variables.new.spec, variables.old.spec].all(spec, spec.all(key,
        key in variables.fields || variables.new.spec[?key] == variables.old.spec[?key])) &&
      variables.new.metadata[?'finalizers'] == variables.old.metadata[?'finalizers'] &&
      (variables.new.metadata[?'ownerReferences'] == variables.old.metadata[?'ownerReferences'] ||
        (variables.isHandover && request.resource.resource != 'pods' &&
          variables.new.metadata.?ownerReferences.orValue([]).map(owner,
            [string(owner.apiVersion).split('/')[0], string(owner.kind), string(owner.uid)]) ==
            [['reeve.dev', 'Task', string(variables.new.metadata.labels['reeve.dev/task-uid'])]])) &&
      ['label', 'annotation'].all(kind, [variables.new, variables.old].all(it,
        dyn(it.metadata[?(kind + 's')].orValue({})).all(key,
          variables.new.metadata[?(kind + 's')][?key] == variables.old.metadata[?(kind + 's')][?key] ||
          (kind == 'label' && key in variables.settable) ||
          [string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=' + kind + ':' + name in variables.settings))))
  - message: a Job may be released, not suspended
    reason: Forbidden
    expression: |-
      request.resource.resource != 'jobs' || !variables.new.spec.suspend
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-changes}
spec: {policyName: reeve-changes, validationActions: [Deny]}
---
# The operator's writes to Reeve's own kinds, Events and Leases.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-records}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [tasks]}
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [workflows]}
    - {apiGroups: [reeve.dev], apiVersions: ["*"], operations: [UPDATE], resources: [taskreports/status]}
    - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [events]}
    - {apiGroups: [coordination.k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [leases]}
  matchConditions:
  - name: the-operator
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
  variables:
  - name: it
    expression: "dyn(request.operation == 'CREATE' ? object : oldObject)"
  - {name: resource, expression: request.resource.resource}
  - name: owners
    expression: |-
      variables.it.metadata.?ownerReferences.orValue([]).map(owner, owner.apiVersion.startsWith('reeve.dev/'), owner.kind)
  validations:
  # A subtask keeps its label, which no author can set, when its owner is deleted with --cascade=orphan.
  - message: the operator makes, changes and deletes only the Tasks of a Workflow or of another Task, and those that
      build Python environments
    reason: Forbidden
    expression: |-
      variables.resource != 'tasks' || variables.owners.exists(kind, kind in ['Workflow', 'Task']) ||
      ('reeve.dev/environment' in variables.it.metadata.?labels.orValue({}) && variables.it.metadata.name ==
        'reeve-environment-' + string(variables.it.metadata.labels['reeve.dev/environment'])) ||
      (request.operation == 'DELETE' && 'reeve.dev/parent-uid' in variables.it.metadata.?labels.orValue({}))
  - message: a Task or Workflow keeps its labels, owner and finalizers
    reason: Forbidden
    expression: |-
      !(variables.resource in ['tasks', 'workflows']) || request.operation != 'UPDATE' ||
      ['labels', 'ownerReferences', 'finalizers'].all(key, dyn(object).metadata[?key] == variables.it.metadata[?key])
  - message: the operator makes and changes only the Workflows of template steps and schedules, and deletes another
      only if it has retention.workflow
    reason: Forbidden
    expression: |-
      variables.resource != 'workflows' ||
      (has(variables.it.spec.template) && variables.owners.exists(kind, kind in ['Workflow', 'WorkflowTemplate'])) ||
      (request.operation == 'DELETE' && (variables.it.spec.?retention.?workflow.hasValue() ||
        variables.it.?status.?template.?spec.?retention.?workflow.hasValue()))
  - message: of a Workflow, the operator changes only the controls
    reason: Forbidden
    expression: |-
      variables.resource != 'workflows' || request.operation != 'UPDATE' ||
      [dyn(object).spec, variables.it.spec].all(spec, spec.all(key,
        key in ['suspend', 'cancel', 'resumes', 'undo'] || dyn(object).spec[?key] == variables.it.spec[?key]))
  - message: only a worker writes its report
    reason: Forbidden
    expression: |-
      variables.resource != 'taskreports'
  - message: the operator's Events are about Reeve's objects
    reason: Forbidden
    expression: |-
      variables.resource != 'events' || variables.it.involvedObject.?apiVersion.orValue('').startsWith('reeve.dev/')
  - message: the operator's Lease is named reeve or reeve-…
    reason: Forbidden
    expression: |-
      variables.resource != 'leases' || (variables.it.metadata.name + '-').startsWith('reeve-')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-records}
spec: {policyName: reeve-records, validationActions: [Deny]}
