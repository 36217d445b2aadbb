# The one shape of Job that the operator may create. These are allow-lists, so a field that Kubernetes adds is refused.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-job-shape}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [batch], apiVersions: ["*"], operations: [CREATE], resources: [jobs]}
  matchConditions:
  - name: the-operator
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
  variables:
  - {name: job, expression: dyn(object).spec}
  - {name: pod, expression: variables.job.template.spec}
  - {name: worker, expression: "variables.pod.containers[0]"}
  validations:
  - message: a Job runs one pod, once
    reason: Forbidden
    expression: |-
      variables.job.all(key, key in ['template', 'backoffLimit', 'parallelism', 'completions', 'completionMode',
        'suspend', 'selector', 'manualSelector', 'podReplacementPolicy']) &&
      variables.job.backoffLimit == 0 && variables.job.parallelism == 1 && variables.job.?completions.orValue(0) == 1 &&
      !variables.job.?manualSelector.orValue(false) && variables.pod.restartPolicy == 'Never'
  - message: its pod must carry the label reeve.dev/task-uid, which the default-deny NetworkPolicy selects
    reason: Forbidden
    expression: |-
      variables.job.template.metadata.all(key, key in ['labels', 'annotations', 'creationTimestamp']) &&
      'reeve.dev/task-uid' in variables.job.template.metadata.labels
  - message: its pod must run as the ServiceAccount that is named as the Job
    reason: Forbidden
    expression: |-
      variables.pod.?serviceAccountName.orValue('') == object.metadata.name
  - message: its pod sets a field that a worker's may not
    reason: Forbidden
    expression: |-
      variables.pod.all(key, key in ['containers', 'volumes', 'restartPolicy', 'serviceAccountName', 'serviceAccount',
        'automountServiceAccountToken', 'enableServiceLinks', 'securityContext', 'dnsPolicy', 'schedulerName',
        'imagePullSecrets', 'nodeSelector', 'tolerations', 'terminationGracePeriodSeconds', 'runtimeClassName',
        'priorityClassName']) &&
      variables.pod.dnsPolicy == 'ClusterFirst' && variables.pod.schedulerName == 'default-scheduler' &&
      !variables.pod.?enableServiceLinks.orValue(true)
  - message: its pod has one container, with only the fields that a worker's may set
    reason: Forbidden
    expression: |-
      size(variables.pod.containers) == 1 && variables.worker.?terminationMessagePolicy.orValue('') == 'File' &&
      variables.worker.all(key, key in ['name', 'image', 'imagePullPolicy', 'command', 'args', 'env', 'resources',
        'securityContext', 'terminationMessagePath', 'terminationMessagePolicy', 'volumeMounts']) &&
      variables.worker.?volumeMounts.orValue([]).all(mount,
        mount.all(key, key in ['name', 'mountPath', 'readOnly', 'subPath']))
  - message: its pod must have the sandbox's securityContext
    reason: Forbidden
    expression: |-
      variables.pod.securityContext == {'runAsNonRoot': dyn(true), 'runAsUser': dyn(65532), 'runAsGroup': dyn(65532),
        'fsGroup': dyn(65532), 'fsGroupChangePolicy': dyn('OnRootMismatch'),
        'seccompProfile': dyn({'type': 'RuntimeDefault'})} &&
      variables.worker.?securityContext.orValue({}) == {'allowPrivilegeEscalation': dyn(false),
        'readOnlyRootFilesystem': dyn(true), 'capabilities': dyn({'drop': ['ALL']})}
  - message: a variable is a value, or one key of a Secret or ConfigMap
    reason: Forbidden
    expression: |-
      variables.worker.?env.orValue([]).all(variable,
        !has(variable.valueFrom) || variable.valueFrom.all(key, key in ['secretKeyRef', 'configMapKeyRef']))
  - message: a volume is a Secret, a ConfigMap, a claim, an emptyDir or the downward API
    reason: Forbidden
    expression: |-
      variables.pod.?volumes.orValue([]).all(volume,
        volume.all(key, key in ['name', 'secret', 'configMap', 'persistentVolumeClaim', 'emptyDir', 'downwardAPI']))
  - message: only a pod with a token is given a way to the API server
    reason: Forbidden
    expression: |-
      !('reeve.dev/api-server' in variables.job.template.metadata.labels) ||
      variables.pod.?automountServiceAccountToken.orValue(false)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-job-shape}
spec: {policyName: reeve-job-shape, validationActions: [Deny]}
---
# All that a Job or its ServiceAccount names must be listed in the namespace's Role reeve-grants. An expression may
# ask the authorizer twice, and a policy 28 times: hence one list, capped, and checked by index.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: reeve-grants}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [batch], apiVersions: ["*"], operations: [CREATE], resources: [jobs]}
    - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [serviceaccounts]}
  matchConditions:
  - name: the-operator
    expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve'
  variables:
  - name: template
    expression: dyn(object).?spec.?template.orValue({})
  - {name: pod, expression: "variables.template.?spec.orValue({})"}
  - {name: labels, expression: "variables.template.?metadata.?labels.orValue({})"}
  - {name: annotations, expression: "variables.template.?metadata.?annotations.orValue({})"}
  - {name: identity, expression: "dyn(object).metadata.?annotations.orValue({})"}
  - {name: volumes, expression: "variables.pod.?volumes.orValue([])"}
  - name: sources
    expression: variables.pod.?containers[?0].?env.orValue([]).map(one, has(one.valueFrom), one.valueFrom)
  - name: ownLabels
    expression: |-
      ['app.kubernetes.io/managed-by', 'reeve.dev/workflow', 'reeve.dev/workflow-uid', 'reeve.dev/step',
       'reeve.dev/task', 'reeve.dev/task-uid', 'reeve.dev/job', 'reeve.dev/worker'] +
      ['controller-uid', 'job-name', 'batch.kubernetes.io/controller-uid', 'batch.kubernetes.io/job-name'] +
      ['reeve.dev/api-server']
  # Each is [API group, resource, name].
  - name: wanted
    expression: |-
      variables.sources.map(one, has(one.secretKeyRef), ['', 'secrets', string(one.secretKeyRef.name)]) +
      variables.volumes.map(one, has(one.secret), ['', 'secrets', string(one.secret.secretName)]) +
      variables.pod.?imagePullSecrets.orValue([]).map(one, ['', 'secrets', string(one.name)]) +
      variables.sources.map(one, has(one.configMapKeyRef), ['', 'configmaps', string(one.configMapKeyRef.name)]) +
      variables.volumes.map(one, has(one.configMap), ['', 'configmaps', string(one.configMap.name)]) +
      variables.volumes.map(one, has(one.persistentVolumeClaim),
        ['', 'persistentvolumeclaims', string(one.persistentVolumeClaim.claimName)]) +
      [variables.pod].map(pod, has(pod.runtimeClassName),
        ['node.k8s.io', 'runtimeclasses', string(pod.runtimeClassName)]) +
      [variables.pod].map(pod, has(pod.priorityClassName),
        ['scheduling.k8s.io', 'priorityclasses', string(pod.priorityClassName)]) +
      variables.labels.map(key, !(key in variables.ownLabels), key.startsWith('network.reeve.dev/')
        ? ['networking.k8s.io', 'networkpolicies', string(key).substring(size('network.reeve.dev/'))]
        : ['reeve.dev', 'podlabels', key + '=' + string(variables.labels[key])]) +
      variables.annotations.map(key, !(key in ['reeve.dev/input.json', 'reeve.dev/task.json', 'reeve.dev/script']),
        ['reeve.dev', 'podannotations', key + '=' + string(variables.annotations[key])]) +
      variables.identity.map(key,
        ['reeve.dev', 'serviceaccountannotations', key + '=' + string(variables.identity[key])])
  - name: checks
    expression: |-
      variables.wanted.map(one, authorizer.group(one[0]).resource(one[1]).namespace(request.namespace).name(one[2]))
  validations:
  - message: it names more than 24 things from reeve-grants
    reason: Forbidden
    expression: |-
      size(variables.wanted) <= 24
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 0 || variables.checks[0].check('use').allowed()) &&
      (size(variables.wanted) <= 1 || variables.checks[1].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 2 || variables.checks[2].check('use').allowed()) &&
      (size(variables.wanted) <= 3 || variables.checks[3].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 4 || variables.checks[4].check('use').allowed()) &&
      (size(variables.wanted) <= 5 || variables.checks[5].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 6 || variables.checks[6].check('use').allowed()) &&
      (size(variables.wanted) <= 7 || variables.checks[7].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 8 || variables.checks[8].check('use').allowed()) &&
      (size(variables.wanted) <= 9 || variables.checks[9].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 10 || variables.checks[10].check('use').allowed()) &&
      (size(variables.wanted) <= 11 || variables.checks[11].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 12 || variables.checks[12].check('use').allowed()) &&
      (size(variables.wanted) <= 13 || variables.checks[13].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 14 || variables.checks[14].check('use').allowed()) &&
      (size(variables.wanted) <= 15 || variables.checks[15].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 16 || variables.checks[16].check('use').allowed()) &&
      (size(variables.wanted) <= 17 || variables.checks[17].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 18 || variables.checks[18].check('use').allowed()) &&
      (size(variables.wanted) <= 19 || variables.checks[19].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 20 || variables.checks[20].check('use').allowed()) &&
      (size(variables.wanted) <= 21 || variables.checks[21].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 22 || variables.checks[22].check('use').allowed()) &&
      (size(variables.wanted) <= 23 || variables.checks[23].check('use').allowed())
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-grants}
spec: {policyName: reeve-grants, validationActions: [Deny]}
