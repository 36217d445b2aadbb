# Generated from manifests/, the models and hack/chart by `make generate`. Do not edit.
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-approvals
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        resources:
        - approvals
    variables:
    - name: spec
      expression: dyn(object).spec
    - name: isWebServer
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve-web'
    validations:
    - message: 'the web server''s Approvals name only a user and groups that start with sso:'
      reason: Forbidden
      expression: '!variables.isWebServer ||

        (variables.spec.by.startsWith(''sso:'') && variables.spec.?groups.orValue([]).all(group, group.startsWith(''sso:'')))'
    - message: 'in a namespace that has the web server, only that server may decide under a name that starts with sso:'
      reason: Forbidden
      expression: 'request.operation != ''CREATE'' || variables.isWebServer ||

        dyn(namespaceObject).metadata.?labels[?''reeve.dev/web''].orValue('''') != ''true'' ||

        !(variables.spec.by.startsWith(''sso:'') || variables.spec.?groups.orValue([]).exists(group, group.startsWith(''sso:'')))'
    - messageExpression: '''spec.by must be your own name, '' + request.userInfo.username'
      reason: Forbidden
      expression: request.operation != 'CREATE' || variables.isWebServer || variables.spec.by == request.userInfo.username
    - message: spec.groups must be some of your own; see kubectl auth whoami
      reason: Forbidden
      expression: 'request.operation != ''CREATE'' || variables.isWebServer ||

        variables.spec.?groups.orValue([]).all(group, group in request.userInfo.groups)'
    - message: a decision cannot be changed
      reason: Forbidden
      expression: request.operation == 'CREATE' || variables.spec == dyn(oldObject).spec
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-approvals
  spec:
    policyName: reeve-approvals
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-tasks
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        - DELETE
        resources:
        - tasks
        - workflows
    matchConditions:
    - name: anyone-else
      expression: request.userInfo.username != 'system:serviceaccount:reeve-system:reeve'
    variables:
    - name: reserved
      expression: "[dyn(object), dyn(oldObject)].exists(it, it != null && (request.resource.resource == 'workflows'\n  ? ['reeve.dev/workflow-uid',\
        \ 'reeve.dev/parent-uid', 'reeve.dev/root-uid', 'reeve.dev/restoring'].exists(key,\n      key in it.metadata.?labels.orValue({}))\n\
        \  : it.metadata.?name.orValue('').matches('^reeve-environment-[0-9a-f]{20}$') ||\n    it.metadata.?ownerReferences.orValue([]).exists(owner,\
        \ owner.apiVersion.startsWith('reeve.dev/')) ||\n    ['labels', 'annotations'].exists(marks,\n      it.metadata[?marks].orValue({}).exists(key,\
        \ key.startsWith('reeve.dev/') && key != 'reeve.dev/released'))))"
    - name: restoring
      expression: '''reeve.dev/restoring'' in dyn(request.operation == ''CREATE'' ? object : oldObject).metadata.?labels.orValue({})
        &&

        authorizer.group(''reeve.dev'').resource(''backups'').namespace(request.namespace).check(''restore'').allowed()'
    validations:
    - message: only the operator makes or changes a Workflow's Tasks and children; edit that Workflow, or for one of your
        own leave out reeve.dev/ labels, annotations and owners; to bring back a backup, use reeve restore with the role reeve-restorer
      reason: Forbidden
      expression: "!variables.reserved || variables.restoring || (request.operation != 'CREATE' && authorizer.group('reeve.dev').resource('workflowtasks')\n\
        \  .namespace(request.namespace).check(request.operation.lowerAscii()).allowed())"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-tasks
  spec:
    policyName: reeve-tasks
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-enabled
  spec:
    failurePolicy: Ignore
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        resources:
        - workflows
        - workflowtemplates
        - tasks
        - workers
        - triggers
    matchConditions:
    - name: anyone-else
      expression: request.userInfo.username != 'system:serviceaccount:reeve-system:reeve'
    validations:
    - messageExpression: '''Reeve is not enabled in namespace '' + request.namespace + '', so nothing runs until an admin
        does: '' +

        ''reeve enable '' + request.namespace + '' | kubectl apply --server-side -f -'''
      expression: "namespaceObject.metadata.?labels[?'reeve.dev/enabled'].orValue('') == 'true' &&\nauthorizer.serviceAccount('reeve-system',\
        \ 'reeve').group('batch').resource('jobs')\n  .namespace(request.namespace).check('create').allowed()"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-enabled
  spec:
    policyName: reeve-enabled
    validationActions:
    - Warn
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-keys
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        resources:
        - idempotencyrecords
    matchConditions:
    - name: anyone-else
      expression: request.userInfo.username != 'system:serviceaccount:reeve-system:reeve'
    validations:
    - message: only the operator writes an IdempotencyRecord; to free a key, delete its record; to bring back a backup, use
        reeve restore with the role reeve-restorer
      reason: Forbidden
      expression: "request.operation == 'UPDATE' ? dyn(object).spec == dyn(oldObject).spec : (\n  ['reeve.dev/restoring',\
        \ 'velero.io/restore-name'].exists(key, key in object.metadata.?labels.orValue({})) &&\n  authorizer.group('reeve.dev').resource('backups').namespace(request.namespace).check('restore').allowed())"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-keys
  spec:
    policyName: reeve-keys
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-copies
  spec:
    failurePolicy: Fail
    matchConstraints:
      objectSelector:
        matchExpressions:
        - key: reeve.dev/task-uid
          operator: Exists
      resourceRules:
      - apiGroups:
        - batch
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - jobs
    matchConditions:
    - name: anyone-else
      expression: request.userInfo.username != 'system:serviceaccount:reeve-system:reeve'
    - name: not-an-operator-run-by-hand
      expression: '!has(request.options.fieldManager) || request.options.fieldManager != ''reeve'''
    validations:
    - message: an attempt's Job or pod cannot be restored, since its worker would run again; leave out what has the label
        reeve.dev/task-uid
      reason: Forbidden
      expression: 'false'
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-copies
  spec:
    policyName: reeve-copies
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-copied-pods
  spec:
    failurePolicy: Fail
    matchConstraints:
      objectSelector:
        matchExpressions:
        - key: reeve.dev/task-uid
          operator: Exists
        - key: velero.io/restore-name
          operator: Exists
      resourceRules:
      - apiGroups:
        - ''
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - pods
    validations:
    - message: an attempt's Job or pod cannot be restored, since its worker would run again; leave out what has the label
        reeve.dev/task-uid
      reason: Forbidden
      expression: 'false'
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-copied-pods
  spec:
    policyName: reeve-copied-pods
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-builders
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - batch
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - jobs
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    - name: a-builder
      expression: '''reeve.dev/environment'' in dyn(object).spec.template.metadata.?labels.orValue({})'
    variables:
    - name: template
      expression: dyn(object).spec.template
    - name: pod
      expression: variables.template.spec
    - name: worker
      expression: variables.pod.containers[0]
    validations:
    - message: a builder's Job must belong to the Task that is named for its environment, and run no Worker
      reason: Forbidden
      expression: "!('reeve.dev/worker' in variables.template.metadata.labels) &&\ndyn(object).metadata.?ownerReferences[?0].?name.orValue('')\
        \ ==\n  'reeve-environment-' + string(variables.template.metadata.labels['reeve.dev/environment'])"
    - message: a builder runs only the worker SDK's own installer
      reason: Forbidden
      expression: "size(variables.pod.containers) == 1 && !has(variables.pod.initContainers) && !has(variables.worker.args)\
        \ &&\nvariables.worker.?command.orValue([]) == ['python3', '-m', 'reeve_worker', '/reeve/script'] &&\nvariables.template.metadata.?annotations[?'reeve.dev/script'].orValue('')\
        \ ==\n  'from reeve_worker.environments.build import run'"
    - message: a builder has only Reeve's own variables
      reason: Forbidden
      expression: "variables.worker.?env.orValue([]).all(variable,\n  !has(variable.valueFrom) && variable.name.matches('^(HOME|TRACEPARENT|(INPUT|REEVE)_.+)$'))"
    - message: a builder has no claim, ConfigMap or shared ServiceAccount
      reason: Forbidden
      expression: 'variables.pod.?serviceAccountName.orValue('''') == object.metadata.name &&

        variables.pod.?volumes.orValue([]).all(volume, !has(volume.configMap) && !has(volume.persistentVolumeClaim))'
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-builders
  spec:
    policyName: reeve-builders
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-children
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - batch
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        - DELETE
        resources:
        - jobs
      - apiGroups:
        - ''
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        - DELETE
        resources:
        - serviceaccounts
      - apiGroups:
        - rbac.authorization.k8s.io
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        - DELETE
        resources:
        - roles
        - rolebindings
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        - DELETE
        resources:
        - taskreports
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    variables:
    - name: meta
      expression: 'dyn(request.operation == ''CREATE'' ? object : oldObject).metadata'
    - name: labels
      expression: "['app.kubernetes.io/managed-by', 'reeve.dev/workflow', 'reeve.dev/workflow-uid', 'reeve.dev/step',\n 'reeve.dev/task',\
        \ 'reeve.dev/task-uid', 'reeve.dev/job', 'reeve.dev/worker', 'reeve.dev/standby'] +\n['controller-uid', 'job-name',\
        \ 'batch.kubernetes.io/controller-uid', 'batch.kubernetes.io/job-name']"
    - name: settings
      expression: variables.meta.?annotations[?'reeve.dev/platform'].orValue('').split(' ')
    - name: unlisted
      expression: "variables.meta.?labels.orValue({}).map(key, !(key in variables.labels) &&\n  ![string(key), key.split('/')[0]\
        \ + '/*'].exists(name, 'mutations=label:' + name in variables.settings),\n  'label:' + string(key)) +\nvariables.meta.?annotations.orValue({}).map(key,\n\
        \  key != 'reeve.dev/platform' && request.resource.resource != 'serviceaccounts' &&\n  ![string(key), key.split('/')[0]\
        \ + '/*'].exists(name, 'mutations=annotation:' + name in variables.settings),\n  'annotation:' + string(key))"
    validations:
    - message: nothing runs in the operator's own namespace
      reason: Forbidden
      expression: request.namespace != 'reeve-system'
    - message: it must be named reeve-job-… and carry the label reeve.dev/task-uid
      reason: Forbidden
      expression: variables.meta.name.startsWith('reeve-job-') && 'reeve.dev/task-uid' in variables.meta.?labels.orValue({})
    - message: it may carry only Reeve's labels and annotations, and those that reeve enable --mutation lists
      messageExpression: '''it has labels or annotations that Reeve did not set; if a webhook adds them, add to reeve enable:
        --mutation '' +

        variables.unlisted.join('' --mutation '')'
      reason: Forbidden
      expression: request.operation != 'CREATE' || size(variables.unlisted) == 0
    - message: it may carry no finalizer
      reason: Forbidden
      expression: request.operation != 'CREATE' || !has(variables.meta.finalizers)
    - message: its one owner must be a Task or an attempt's ServiceAccount, or for a standby pod a Workflow, a Worker or its
        report
      reason: Forbidden
      expression: "request.operation != 'CREATE' || (size(variables.meta.?ownerReferences.orValue([])) == 1 &&\n  variables.meta.ownerReferences.all(owner,\
        \ (owner.kind == 'Task' && owner.apiVersion.startsWith('reeve.dev/')) ||\n    (owner.kind == 'ServiceAccount' && owner.name.startsWith('reeve-job-'))\
        \ ||\n    ('reeve.dev/standby' in variables.meta.labels && owner.apiVersion.startsWith('reeve.dev/') &&\n      owner.kind\
        \ in ['Workflow', 'Worker', 'TaskReport'])))"
    - message: only a Job or a report may be changed
      reason: Forbidden
      expression: request.operation != 'UPDATE' || request.resource.resource in ['jobs', 'taskreports']
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-children
  spec:
    policyName: reeve-children
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-changes
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - batch
        apiVersions:
        - '*'
        operations:
        - UPDATE
        resources:
        - jobs
      - apiGroups:
        - ''
        apiVersions:
        - '*'
        operations:
        - UPDATE
        resources:
        - pods
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - UPDATE
        resources:
        - taskreports
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    variables:
    - name: new
      expression: dyn(object)
    - name: old
      expression: dyn(oldObject)
    - name: isHandover
      expression: '''reeve.dev/standby'' in variables.old.metadata.?labels.orValue({}) &&

        variables.old.metadata.labels[?''reeve.dev/task-uid''].orValue(''-'') == '''' &&

        variables.new.metadata.?labels[?''reeve.dev/task-uid''].orValue('''') != '''''
    - name: fields
      expression: "request.resource.resource == 'jobs' ? ['suspend'] : request.resource.resource == 'pods' ? ['activeDeadlineSeconds']\
        \ :\n  variables.isHandover ? ['task', 'attempt', 'assignment'] : []"
    - name: settable
      expression: "!variables.isHandover ? [] :\n  ['reeve.dev/workflow', 'reeve.dev/workflow-uid', 'reeve.dev/step', 'reeve.dev/task',\
        \ 'reeve.dev/task-uid'].filter(key,\n    key in variables.new.metadata.labels && variables.old.metadata.labels[?key].orValue('')\
        \ == '')"
    - name: settings
      expression: variables.old.metadata.?annotations[?'reeve.dev/platform'].orValue('').split(' ')
    validations:
    - message: it is not a worker's pod
      reason: Forbidden
      expression: "request.resource.resource != 'pods' || (\n  variables.old.metadata.name.startsWith('reeve-job-') &&\n \
        \ 'reeve.dev/task-uid' in variables.old.metadata.?labels.orValue({}))"
    - message: only a Job's suspend or a pod's activeDeadlineSeconds may be changed, and a standby pod assigned once
      reason: Forbidden
      expression: "[variables.new.spec, variables.old.spec].all(spec, spec.all(key,\n  key in variables.fields || variables.new.spec[?key]\
        \ == variables.old.spec[?key])) &&\nvariables.new.metadata[?'finalizers'] == variables.old.metadata[?'finalizers']\
        \ &&\n(variables.new.metadata[?'ownerReferences'] == variables.old.metadata[?'ownerReferences'] ||\n  (variables.isHandover\
        \ && request.resource.resource != 'pods' &&\n    variables.new.metadata.?ownerReferences.orValue([]).map(owner,\n\
        \      [string(owner.apiVersion).split('/')[0], string(owner.kind), string(owner.uid)]) ==\n      [['reeve.dev', 'Task',\
        \ string(variables.new.metadata.labels['reeve.dev/task-uid'])]])) &&\n['label', 'annotation'].all(kind, [variables.new,\
        \ variables.old].all(it,\n  dyn(it.metadata[?(kind + 's')].orValue({})).all(key,\n    variables.new.metadata[?(kind\
        \ + 's')][?key] == variables.old.metadata[?(kind + 's')][?key] ||\n    (kind == 'label' && key in variables.settable)\
        \ ||\n    [string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=' + kind + ':' + name in variables.settings))))"
    - message: a Job may be released, not suspended
      reason: Forbidden
      expression: request.resource.resource != 'jobs' || !variables.new.spec.suspend
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-changes
  spec:
    policyName: reeve-changes
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-records
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        - DELETE
        resources:
        - tasks
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        - DELETE
        resources:
        - workflows
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - UPDATE
        resources:
        - taskreports/status
      - apiGroups:
        - ''
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - events
      - apiGroups:
        - coordination.k8s.io
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - leases
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    variables:
    - name: it
      expression: 'dyn(request.operation == ''CREATE'' ? object : oldObject)'
    - name: resource
      expression: request.resource.resource
    - name: owners
      expression: variables.it.metadata.?ownerReferences.orValue([]).map(owner, owner.apiVersion.startsWith('reeve.dev/'),
        owner.kind)
    validations:
    - message: the operator makes, changes and deletes only the Tasks of a Workflow or of another Task, and those that build
        Python environments
      reason: Forbidden
      expression: "variables.resource != 'tasks' || variables.owners.exists(kind, kind in ['Workflow', 'Task']) ||\n('reeve.dev/environment'\
        \ in variables.it.metadata.?labels.orValue({}) && variables.it.metadata.name ==\n  'reeve-environment-' + string(variables.it.metadata.labels['reeve.dev/environment']))\
        \ ||\n(request.operation == 'DELETE' && 'reeve.dev/parent-uid' in variables.it.metadata.?labels.orValue({}))"
    - message: a Task or Workflow keeps its labels, owner and finalizers
      reason: Forbidden
      expression: '!(variables.resource in [''tasks'', ''workflows'']) || request.operation != ''UPDATE'' ||

        [''labels'', ''ownerReferences'', ''finalizers''].all(key, dyn(object).metadata[?key] == variables.it.metadata[?key])'
    - message: the operator makes and changes only the Workflows of template steps and schedules, and deletes another only
        if it has retention.workflow
      reason: Forbidden
      expression: "variables.resource != 'workflows' ||\n(has(variables.it.spec.template) && variables.owners.exists(kind,\
        \ kind in ['Workflow', 'WorkflowTemplate'])) ||\n(request.operation == 'DELETE' && (variables.it.spec.?retention.?workflow.hasValue()\
        \ ||\n  variables.it.?status.?template.?spec.?retention.?workflow.hasValue()))"
    - message: of a Workflow, the operator changes only the controls
      reason: Forbidden
      expression: "variables.resource != 'workflows' || request.operation != 'UPDATE' ||\n[dyn(object).spec, variables.it.spec].all(spec,\
        \ spec.all(key,\n  key in ['suspend', 'cancel', 'resumes', 'undo'] || dyn(object).spec[?key] == variables.it.spec[?key]))"
    - message: only a worker writes its report
      reason: Forbidden
      expression: variables.resource != 'taskreports'
    - message: the operator's Events are about Reeve's objects
      reason: Forbidden
      expression: variables.resource != 'events' || variables.it.involvedObject.?apiVersion.orValue('').startsWith('reeve.dev/')
    - message: the operator's Lease is named reeve or reeve-…
      reason: Forbidden
      expression: variables.resource != 'leases' || (variables.it.metadata.name + '-').startsWith('reeve-')
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-records
  spec:
    policyName: reeve-records
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-hooks
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        resources:
        - workflows
        - signals
        - deliveries
    matchConditions:
    - name: the-receiver
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve-hooks'
    variables:
    - name: it
      expression: dyn(object)
    - name: isWorkflow
      expression: request.resource.resource == 'workflows'
    validations:
    - message: the receiver's objects have no finalizer
      reason: Forbidden
      expression: '!has(variables.it.metadata.finalizers)'
    - message: the receiver's Workflows have only a template and an input
      reason: Forbidden
      expression: '!variables.isWorkflow || variables.it.spec.all(key, key in [''template'', ''input''])'
    - message: the receiver's Workflows have no owner, and of Reeve's labels and annotations only reeve.dev/trigger
      reason: Forbidden
      expression: "!variables.isWorkflow || (!has(variables.it.metadata.ownerReferences) && ['labels', 'annotations'].all(marks,\n\
        \  variables.it.metadata[?marks].orValue({}).all(key, !key.startsWith('reeve.dev/') || key == 'reeve.dev/trigger')))"
    - message: this template is not granted to Triggers; see reeve enable --trigger-template
      reason: Forbidden
      expression: "!variables.isWorkflow || (has(variables.it.spec.template) && authorizer.group('reeve.dev')\n  .resource('workflowtemplates').namespace(request.namespace).name(variables.it.spec.template).check('use').allowed())"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-hooks
  spec:
    policyName: reeve-hooks
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-identities
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - ''
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - serviceaccounts
      - apiGroups:
        - rbac.authorization.k8s.io
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - roles
        - rolebindings
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    variables:
    - name: it
      expression: dyn(object)
    - name: resource
      expression: request.resource.resource
    validations:
    - message: a ServiceAccount names no Secret, and mounts no token by default
      reason: Forbidden
      expression: "variables.resource != 'serviceaccounts' || (!variables.it.?automountServiceAccountToken.orValue(true) &&\n\
        \  !has(variables.it.secrets) && !has(variables.it.imagePullSecrets))"
    - message: a Role allows only patching the status of the report of the same name, and watching that report
      reason: Forbidden
      expression: "variables.resource != 'roles' || variables.it.rules.all(rule,\n  [['taskreports/status', 'patch'], ['taskreports',\
        \ 'watch']].exists(right, rule == {'apiGroups': ['reeve.dev'],\n    'resources': [right[0]], 'resourceNames': [string(object.metadata.name)],\
        \ 'verbs': [right[1]]}))"
    - message: a binding has one subject, the attempt's ServiceAccount that it is named after, or for the report's Role a
        ServiceAccount that the Role reeve-grants lists
      reason: Forbidden
      expression: "variables.resource != 'rolebindings' || (size(variables.it.?subjects.orValue([])) == 1 &&\n  variables.it.subjects.all(subject,\
        \ subject.kind == 'ServiceAccount' && subject.namespace == request.namespace &&\n    (subject.name == object.metadata.name.split('.')[0]\
        \ || (\n      variables.it.roleRef.name == object.metadata.name && !object.metadata.name.contains('.') &&\n      authorizer.group('').resource('serviceaccounts').namespace(request.namespace).name(subject.name)\n\
        \        .check('use').allowed()))))"
    - message: a binding is to the attempt's own Role, or to one that the Role reeve-grants lists
      reason: Forbidden
      expression: "variables.resource != 'rolebindings' || (variables.it.roleRef.kind == 'Role' &&\n  !(variables.it.roleRef.name\
        \ in ['reeve-operator', 'reeve-grants']) &&\n  (variables.it.roleRef.name == object.metadata.name.split('.')[0] ||\n\
        \    authorizer.group('rbac.authorization.k8s.io').resource('roles').namespace(request.namespace)\n      .name(variables.it.roleRef.name).check('bind').allowed()))"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-identities
  spec:
    policyName: reeve-identities
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-job-shape
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - batch
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - jobs
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    variables:
    - name: job
      expression: dyn(object).spec
    - name: pod
      expression: variables.job.template.spec
    - name: containers
      expression: variables.pod.containers + variables.pod.?initContainers.orValue([])
    - name: settings
      expression: dyn(object).metadata.?annotations[?'reeve.dev/platform'].orValue('').split(' ')
    - name: fields
      expression: "['affinity', 'dnsConfig', 'schedulerName', 'topologySpreadConstraints', 'ttlSecondsAfterFinished'].filter(field,\n\
        \  'mutations=field:' + field in variables.settings)"
    validations:
    - message: a Job runs one pod, once
      reason: Forbidden
      expression: "variables.job.all(key, key in ['template', 'backoffLimit', 'parallelism', 'completions', 'completionMode',\n\
        \  'suspend', 'selector', 'manualSelector', 'podReplacementPolicy'] + variables.fields) &&\nvariables.job.backoffLimit\
        \ == 0 && variables.job.parallelism == 1 && variables.job.?completions.orValue(0) == 1 &&\n!variables.job.?manualSelector.orValue(false)\
        \ && variables.pod.restartPolicy == 'Never'"
    - message: its pod must carry the label reeve.dev/task-uid, which the default-deny NetworkPolicy selects
      reason: Forbidden
      expression: 'variables.job.template.metadata.all(key, key in [''labels'', ''annotations'', ''creationTimestamp'']) &&

        ''reeve.dev/task-uid'' in variables.job.template.metadata.labels'
    - message: its pod must have the same annotation reeve.dev/platform as the Job
      reason: Forbidden
      expression: variables.job.template.metadata.?annotations[?'reeve.dev/platform'].orValue('').split(' ') == variables.settings
    - message: its pod must name its ServiceAccount, and not another attempt's
      reason: Forbidden
      expression: "[variables.pod.?serviceAccountName.orValue('')].all(name,\n  name == object.metadata.name || (name != ''\
        \ && !name.startsWith('reeve-job-')))"
    - message: its pod sets a field that a worker's may not; if a webhook adds it, see reeve enable --mutation
      reason: Forbidden
      expression: "variables.pod.all(key, key in ['containers', 'volumes', 'restartPolicy', 'serviceAccountName', 'serviceAccount',\n\
        \  'automountServiceAccountToken', 'enableServiceLinks', 'securityContext', 'dnsPolicy', 'schedulerName',\n  'imagePullSecrets',\
        \ 'nodeSelector', 'tolerations', 'terminationGracePeriodSeconds', 'runtimeClassName',\n  'priorityClassName', 'initContainers']\
        \ + variables.fields) &&\nvariables.pod.dnsPolicy == 'ClusterFirst' && !variables.pod.?enableServiceLinks.orValue(true)\
        \ &&\n(variables.pod.schedulerName == 'default-scheduler' || 'schedulerName' in variables.fields)"
    - message: its pod has one container, or else the worker and the helpers for its files, in their order
      reason: Forbidden
      expression: "size(variables.pod.containers) == 1 && variables.containers.map(one, string(one.name)) in [\n  ['worker'],\
        \ ['worker', 'reeve-fetch'], ['reeve-store', 'reeve-fetch', 'worker']]"
    - message: a container sets a field that a worker's may not
      reason: Forbidden
      expression: "variables.containers.all(container, container.?terminationMessagePolicy.orValue('') == 'File' &&\n  container.all(key,\
        \ key in ['name', 'image', 'imagePullPolicy', 'command', 'args', 'env', 'resources',\n    'securityContext', 'terminationMessagePath',\
        \ 'terminationMessagePolicy', 'volumeMounts', 'workingDir']) &&\n  container.?volumeMounts.orValue([]).all(mount,\n\
        \    mount.all(key, key in ['name', 'mountPath', 'readOnly', 'subPath'])))"
    - message: its pod must have the sandbox's securityContext
      reason: Forbidden
      expression: "variables.pod.securityContext == {'runAsNonRoot': dyn(true), 'runAsUser': dyn(65532), 'runAsGroup': dyn(65532),\n\
        \  'fsGroup': dyn(65532), 'fsGroupChangePolicy': dyn('OnRootMismatch'),\n  'seccompProfile': dyn({'type': 'RuntimeDefault'})}\
        \ ||\n('userids=platform' in variables.settings && variables.pod.securityContext == {'runAsNonRoot': dyn(true),\n\
        \  'fsGroupChangePolicy': dyn('OnRootMismatch'), 'seccompProfile': dyn({'type': 'RuntimeDefault'})})"
    - message: each container must have the sandbox's securityContext
      reason: Forbidden
      expression: "variables.containers.all(container, [container.?securityContext.?capabilities.?drop.orValue([])].all(drop,\n\
        \  'ALL' in drop && container.securityContext == {'allowPrivilegeEscalation': dyn(false),\n    'readOnlyRootFilesystem':\
        \ dyn(true), 'capabilities': dyn({'drop': drop})}))"
    - message: a variable is a value, or one key of a Secret or ConfigMap
      reason: Forbidden
      expression: "variables.containers.all(container, container.?env.orValue([]).all(variable,\n  !has(variable.valueFrom)\
        \ || variable.valueFrom.all(key, key in ['secretKeyRef', 'configMapKeyRef'])))"
    - message: a volume is a Secret, a ConfigMap, a claim, an emptyDir, the downward API or the file service's token
      reason: Forbidden
      expression: "variables.pod.?volumes.orValue([]).all(volume,\n  volume.all(key, key in ['name', 'secret', 'configMap',\
        \ 'persistentVolumeClaim', 'emptyDir', 'downwardAPI',\n    'projected']) &&\n  (!has(volume.projected) || (size(volume.projected.sources)\
        \ == 1 &&\n    volume.projected.sources[0].all(key, key == 'serviceAccountToken') &&\n    volume.projected.sources[0].?serviceAccountToken.?audience.orValue('')\
        \ == 'reeve-files' &&\n    volume.projected.sources[0].serviceAccountToken.expirationSeconds <= 3600)))"
    - message: only a pod with a token is given a way to the API server
      reason: Forbidden
      expression: '!(''reeve.dev/api-server'' in variables.job.template.metadata.labels) ||

        variables.pod.?automountServiceAccountToken.orValue(false)'
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-job-shape
  spec:
    policyName: reeve-job-shape
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-grants
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - batch
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - jobs
      - apiGroups:
        - ''
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - serviceaccounts
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    variables:
    - name: template
      expression: dyn(object).?spec.?template.orValue({})
    - name: pod
      expression: variables.template.?spec.orValue({})
    - name: labels
      expression: variables.template.?metadata.?labels.orValue({})
    - name: annotations
      expression: variables.template.?metadata.?annotations.orValue({})
    - name: identity
      expression: dyn(object).metadata.?annotations.orValue({})
    - name: volumes
      expression: variables.pod.?volumes.orValue([])
    - name: containers
      expression: variables.pod.?containers.orValue([]) + variables.pod.?initContainers.orValue([])
    - name: sources
      expression: "(variables.containers[?0].?env.orValue([]) + variables.containers[?1].?env.orValue([]) +\n  variables.containers[?2].?env.orValue([])\
        \ + variables.containers[?3].?env.orValue([])\n).map(one, has(one.valueFrom), one.valueFrom)"
    - name: settings
      expression: dyn(object).metadata.?annotations[?'reeve.dev/platform'].orValue('').split(' ')
    - name: ownLabels
      expression: "['app.kubernetes.io/managed-by', 'reeve.dev/workflow', 'reeve.dev/workflow-uid', 'reeve.dev/step',\n 'reeve.dev/task',\
        \ 'reeve.dev/task-uid', 'reeve.dev/job', 'reeve.dev/worker', 'reeve.dev/standby'] +\n['controller-uid', 'job-name',\
        \ 'batch.kubernetes.io/controller-uid', 'batch.kubernetes.io/job-name'] +\n['reeve.dev/api-server', 'reeve.dev/files',\
        \ 'reeve.dev/environment']"
    - name: isBuilder
      expression: '''reeve.dev/environment'' in variables.labels'
    - name: wanted
      expression: "variables.sources.map(one, has(one.secretKeyRef), ['', 'secrets', string(one.secretKeyRef.name)]) +\nvariables.volumes.map(one,\
        \ has(one.secret),\n  (variables.isBuilder ? ['reeve.dev', 'pythonsecrets'] : ['', 'secrets']) + [string(one.secret.secretName)])\
        \ +\nvariables.containers[?0].?env.orValue([]).map(one, variables.isBuilder && one.name == 'INPUT_INDEX',\n  ['reeve.dev',\
        \ 'pythonindexes', string(one.value)]) +\nvariables.pod.?imagePullSecrets.orValue([]).map(one, !('imagepullsecrets='\
        \ + string(one.name) in variables.settings),\n  ['', 'secrets', string(one.name)]) +\n[variables.pod].map(pod, has(pod.serviceAccountName)\
        \ && pod.serviceAccountName != object.metadata.name,\n  ['', 'serviceaccounts', string(pod.serviceAccountName)]) +\n\
        variables.sources.map(one, has(one.configMapKeyRef), ['', 'configmaps', string(one.configMapKeyRef.name)]) +\nvariables.volumes.map(one,\
        \ has(one.configMap), ['', 'configmaps', string(one.configMap.name)]) +\nvariables.volumes.map(one, has(one.persistentVolumeClaim),\n\
        \  ['', 'persistentvolumeclaims', string(one.persistentVolumeClaim.claimName)]) +\n[variables.pod].map(pod, has(pod.runtimeClassName),\n\
        \  ['node.k8s.io', 'runtimeclasses', string(pod.runtimeClassName)]) +\n[variables.pod].map(pod, has(pod.priorityClassName),\n\
        \  ['scheduling.k8s.io', 'priorityclasses', string(pod.priorityClassName)]) +\nvariables.labels.map(key, !(key in\
        \ variables.ownLabels) &&\n  ![string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=label:' + name in variables.settings),\n\
        \  key.startsWith('network.reeve.dev/')\n  ? (variables.isBuilder ? ['reeve.dev', 'pythonnetworks'] : ['networking.k8s.io',\
        \ 'networkpolicies']) +\n    [string(key).substring(size('network.reeve.dev/'))]\n  : ['reeve.dev', 'podlabels', key\
        \ + '=' + string(variables.labels[key])]) +\nvariables.annotations.map(key,\n  !(key in ['reeve.dev/input.json', 'reeve.dev/task.json',\
        \ 'reeve.dev/script', 'reeve.dev/platform',\n    'reeve.dev/files.json']) &&\n  !(key == 'kubectl.kubernetes.io/default-container'\
        \ && variables.annotations[key] == 'worker') &&\n  ![string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=annotation:'\
        \ + name in variables.settings),\n  ['reeve.dev', 'podannotations', key + '=' + string(variables.annotations[key])])\
        \ +\nvariables.identity.map(key, key != 'reeve.dev/platform' && request.resource.resource == 'serviceaccounts' &&\n\
        \  ![string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=annotation:' + name in variables.settings),\n\
        \  ['reeve.dev', 'serviceaccountannotations', key + '=' + string(variables.identity[key])])"
    - name: checks
      expression: variables.wanted.map(one, authorizer.group(one[0]).resource(one[1]).namespace(request.namespace).name(one[2]))
    - name: refusal
      expression: '''it names something that the Role reeve-grants does not list, among: '' +

        variables.wanted.map(one, one[1] + ''/'' + one[2]).join('', '') + ''; if a webhook adds it, see reeve enable --mutation'''
    validations:
    - message: it names more than 24 things from reeve-grants
      reason: Forbidden
      expression: size(variables.wanted) <= 24
    - message: its pod has more containers than this policy reads
      reason: Forbidden
      expression: size(variables.containers) <= 4
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 0 || variables.checks[0].check(''use'').allowed()) &&

        (size(variables.wanted) <= 1 || variables.checks[1].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 2 || variables.checks[2].check(''use'').allowed()) &&

        (size(variables.wanted) <= 3 || variables.checks[3].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 4 || variables.checks[4].check(''use'').allowed()) &&

        (size(variables.wanted) <= 5 || variables.checks[5].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 6 || variables.checks[6].check(''use'').allowed()) &&

        (size(variables.wanted) <= 7 || variables.checks[7].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 8 || variables.checks[8].check(''use'').allowed()) &&

        (size(variables.wanted) <= 9 || variables.checks[9].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 10 || variables.checks[10].check(''use'').allowed()) &&

        (size(variables.wanted) <= 11 || variables.checks[11].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 12 || variables.checks[12].check(''use'').allowed()) &&

        (size(variables.wanted) <= 13 || variables.checks[13].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 14 || variables.checks[14].check(''use'').allowed()) &&

        (size(variables.wanted) <= 15 || variables.checks[15].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 16 || variables.checks[16].check(''use'').allowed()) &&

        (size(variables.wanted) <= 17 || variables.checks[17].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 18 || variables.checks[18].check(''use'').allowed()) &&

        (size(variables.wanted) <= 19 || variables.checks[19].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 20 || variables.checks[20].check(''use'').allowed()) &&

        (size(variables.wanted) <= 21 || variables.checks[21].check(''use'').allowed())'
    - message: it names something that the Role reeve-grants does not list
      messageExpression: variables.refusal
      reason: Forbidden
      expression: '(size(variables.wanted) <= 22 || variables.checks[22].check(''use'').allowed()) &&

        (size(variables.wanted) <= 23 || variables.checks[23].check(''use'').allowed())'
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-grants
  spec:
    policyName: reeve-grants
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-job-files
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - batch
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - jobs
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    - name: uses-files
      expression: "[dyn(object).spec.template].exists(pod, 'reeve.dev/files' in pod.?metadata.?labels.orValue({}) ||\n  pod.spec.?volumes.orValue([]).exists(one,\
        \ has(one.projected)) ||\n  (pod.spec.containers + pod.spec.?initContainers.orValue([])).exists(one, one.name != 'worker'))"
    variables:
    - name: template
      expression: dyn(object).spec.template
    - name: containers
      expression: variables.template.spec.containers + variables.template.spec.?initContainers.orValue([])
    - name: helpers
      expression: variables.containers.filter(one, one.name != 'worker')
    - name: tokens
      expression: variables.template.spec.?volumes.orValue([]).map(one, has(one.projected), one.name)
    - name: holders
      expression: variables.containers.filter(one, one.?volumeMounts.orValue([]).exists(mount, mount.name in variables.tokens))
    validations:
    - message: it uses the file service, which the Role reeve-grants does not list; see reeve enable --files
      reason: Forbidden
      expression: authorizer.group('reeve.dev').resource('services').namespace(request.namespace).name('files').check('use').allowed()
    - message: a helper container runs only Reeve's program for files
      reason: Forbidden
      expression: "variables.helpers.all(one, !has(one.args) && !has(one.workingDir) &&\n  one.?command.orValue([]) == ['python3',\
        \ '-m', 'reeve_worker.files', string(one.name).replace('reeve-', '')])"
    - message: only a helper container, or a program on the SDK that has no helpers, may mount the file service's token
      reason: Forbidden
      expression: "variables.holders.all(one, one.name != 'worker' || (size(variables.helpers) == 0 &&\n  size(one.?command.orValue([]))\
        \ > 2 && one.command[0] == 'python3' && one.command[1] == '-m' &&\n  string(one.command[2]).split('.')[0] == 'reeve_worker'))"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-job-files
  spec:
    policyName: reeve-job-files
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-platform
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - batch
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - jobs
      - apiGroups:
        - ''
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - serviceaccounts
      - apiGroups:
        - rbac.authorization.k8s.io
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - roles
        - rolebindings
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - taskreports
    matchConditions:
    - name: the-operator
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
    - name: with-settings
      expression: '''reeve.dev/platform'' in dyn(object).metadata.?annotations.orValue({})'
    variables:
    - name: settings
      expression: string(dyn(object).metadata.annotations['reeve.dev/platform']).split(' ')
    - name: checks
      expression: "variables.settings.map(one, authorizer.group('reeve.dev').resource(one.split('=')[0])\n  .namespace(request.namespace).name(one.substring(one.indexOf('=')\
        \ + 1)))"
    validations:
    - message: the Role reeve-grants may list at most 16 pull secrets, user ids and mutations
      reason: Forbidden
      expression: size(variables.settings) <= 16
    - message: no mutation may touch Reeve's own labels and annotations
      reason: Forbidden
      expression: '!variables.settings.exists(one, one.contains(''reeve.dev/''))'
    - message: the annotation reeve.dev/platform names something that the Role reeve-grants does not list
      reason: Forbidden
      expression: '(size(variables.settings) <= 0 || variables.checks[0].check(''use'').allowed()) &&

        (size(variables.settings) <= 1 || variables.checks[1].check(''use'').allowed())'
    - message: the annotation reeve.dev/platform names something that the Role reeve-grants does not list
      reason: Forbidden
      expression: '(size(variables.settings) <= 2 || variables.checks[2].check(''use'').allowed()) &&

        (size(variables.settings) <= 3 || variables.checks[3].check(''use'').allowed())'
    - message: the annotation reeve.dev/platform names something that the Role reeve-grants does not list
      reason: Forbidden
      expression: '(size(variables.settings) <= 4 || variables.checks[4].check(''use'').allowed()) &&

        (size(variables.settings) <= 5 || variables.checks[5].check(''use'').allowed())'
    - message: the annotation reeve.dev/platform names something that the Role reeve-grants does not list
      reason: Forbidden
      expression: '(size(variables.settings) <= 6 || variables.checks[6].check(''use'').allowed()) &&

        (size(variables.settings) <= 7 || variables.checks[7].check(''use'').allowed())'
    - message: the annotation reeve.dev/platform names something that the Role reeve-grants does not list
      reason: Forbidden
      expression: '(size(variables.settings) <= 8 || variables.checks[8].check(''use'').allowed()) &&

        (size(variables.settings) <= 9 || variables.checks[9].check(''use'').allowed())'
    - message: the annotation reeve.dev/platform names something that the Role reeve-grants does not list
      reason: Forbidden
      expression: '(size(variables.settings) <= 10 || variables.checks[10].check(''use'').allowed()) &&

        (size(variables.settings) <= 11 || variables.checks[11].check(''use'').allowed())'
    - message: the annotation reeve.dev/platform names something that the Role reeve-grants does not list
      reason: Forbidden
      expression: '(size(variables.settings) <= 12 || variables.checks[12].check(''use'').allowed()) &&

        (size(variables.settings) <= 13 || variables.checks[13].check(''use'').allowed())'
    - message: the annotation reeve.dev/platform names something that the Role reeve-grants does not list
      reason: Forbidden
      expression: '(size(variables.settings) <= 14 || variables.checks[14].check(''use'').allowed()) &&

        (size(variables.settings) <= 15 || variables.checks[15].check(''use'').allowed())'
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-platform
  spec:
    policyName: reeve-platform
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-reports
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - UPDATE
        resources:
        - taskreports/status
    matchConditions:
    - name: an-account-other-than-the-attempts-own
      expression: 'request.userInfo.username.startsWith(''system:serviceaccount:'' + request.namespace + '':'') &&

        request.userInfo.username != ''system:serviceaccount:'' + request.namespace + '':'' + request.name'
    validations:
    - message: on a shared ServiceAccount, only the attempt's own pod writes its report
      reason: Forbidden
      expression: "request.userInfo.?extra[?'authentication.kubernetes.io/pod-name'].orValue([]).exists(pod,\n  pod.startsWith(request.name\
        \ + '-') && size(pod) == size(request.name) + 6)"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-reports
  spec:
    policyName: reeve-reports
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-assignments
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        resources:
        - taskreports
    matchConditions:
    - name: of-a-standby-pod
      expression: object.metadata.name.matches('^reeve-job-standby-[0-9a-f]{20}$')
    validations:
    - message: only the operator creates or assigns a standby pod's report
      reason: Forbidden
      expression: "request.userInfo.username == 'system:serviceaccount:reeve-system:reeve' || (request.operation == 'UPDATE'\
        \ &&\n  dyn(object).?spec == dyn(oldObject).?spec && dyn(object).metadata.?labels == dyn(oldObject).metadata.?labels)"
    - message: the operator may not assign standby pods here; an admin can run reeve enable --add for this namespace again
      reason: Forbidden
      expression: "request.operation != 'CREATE' || ['patch', 'delete'].all(verb,\n  authorizer.group('reeve.dev').resource('taskreports').namespace(request.namespace).check(verb).allowed())"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-assignments
  spec:
    policyName: reeve-assignments
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-tickets
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        resources:
        - filetickets
    variables:
    - name: purpose
      expression: dyn(object).spec.purpose
    validations:
    - message: to read files you need the verb get on files.reeve.dev, which the role reeve-viewer has
      reason: Forbidden
      expression: 'variables.purpose == ''Logs'' ||

        authorizer.group(''reeve.dev'').resource(''files'').namespace(request.namespace).check(''get'').allowed()'
    - message: to upload, keep or remove files you need the verb create on files.reeve.dev, which the role reeve-author has
      reason: Forbidden
      expression: 'variables.purpose in [''Read'', ''Logs''] ||

        authorizer.group(''reeve.dev'').resource(''files'').namespace(request.namespace).check(''create'').allowed()'
    - message: to read kept logs you need the verb get on pods/log
      reason: Forbidden
      expression: 'variables.purpose != ''Logs'' ||

        authorizer.group('''').resource(''pods'').subresource(''log'').namespace(request.namespace).check(''get'').allowed()'
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-tickets
  spec:
    policyName: reeve-tickets
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: reeve-web
  spec:
    failurePolicy: Fail
    matchConstraints:
      resourceRules:
      - apiGroups:
        - reeve.dev
        apiVersions:
        - '*'
        operations:
        - CREATE
        - UPDATE
        resources:
        - workflows
        - signals
        - approvals
        - filetickets
    matchConditions:
    - name: the-web-server
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve-web'
    variables:
    - name: it
      expression: dyn(object)
    - name: old
      expression: dyn(oldObject)
    - name: isNew
      expression: request.operation == 'CREATE'
    - name: controls
      expression: '[''suspend'', ''cancel'', ''resumes'', ''reruns'']'
    validations:
    - message: the web server's objects have no finalizer
      reason: Forbidden
      expression: '!variables.isNew || !has(variables.it.metadata.finalizers)'
    - message: the web server's Workflows have only a template and an input, and no owner, label or annotation
      reason: Forbidden
      expression: "!variables.isNew || request.resource.resource != 'workflows' ||\n(variables.it.spec.all(key, key in ['template',\
        \ 'input']) &&\n ['ownerReferences', 'labels', 'annotations'].all(key, !(key in variables.it.metadata)))"
    - message: of a Workflow's spec, the web server changes only suspend, cancel, resumes and reruns
      reason: Forbidden
      expression: "variables.isNew ||\n(variables.it.spec.all(key, key in variables.controls || variables.old.spec[?key] ==\
        \ variables.it.spec[?key]) &&\n variables.old.spec.all(key, key in variables.controls || key in variables.it.spec))"
    - message: of a Workflow's metadata, the web server changes only the annotation reeve.dev/released
      reason: Forbidden
      expression: "variables.isNew ||\n(['ownerReferences', 'labels', 'finalizers'].all(key, variables.it.metadata[?key] ==\
        \ variables.old.metadata[?key]) &&\n [variables.it, variables.old].all(one, one.metadata.?annotations.orValue({}).all(key,\
        \ key == 'reeve.dev/released' ||\n   variables.it.metadata.?annotations[?key] == variables.old.metadata.?annotations[?key])))"
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: reeve-web
  spec:
    policyName: reeve-web
    validationActions:
    - Deny
