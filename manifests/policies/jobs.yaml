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
  - {name: containers, expression: "variables.pod.containers + variables.pod.?initContainers.orValue([])"}
  # platform.yaml checks these.
  - name: settings
    expression: "dyn(object).metadata.?annotations[?'reeve.dev/platform'].orValue('').split(' ')"
  - name: fields
    expression: |-
      ['affinity', 'dnsConfig', 'schedulerName', 'topologySpreadConstraints', 'ttlSecondsAfterFinished'].filter(field,
        'mutations=field:' + field in variables.settings)
  validations:
  - message: a Job runs one pod, once
    reason: Forbidden
    expression: |-
      variables.job.all(key, key in ['template', 'backoffLimit', 'parallelism', 'completions', 'completionMode',
        'suspend', 'selector', 'manualSelector', 'podReplacementPolicy'] + variables.fields) &&
      variables.job.backoffLimit == 0 && variables.job.parallelism == 1 && variables.job.?completions.orValue(0) == 1 &&
      !variables.job.?manualSelector.orValue(false) && variables.pod.restartPolicy == 'Never'
  - message: its pod must carry the label reeve.dev/task-uid, which the default-deny NetworkPolicy selects
    reason: Forbidden
    expression: |-
      variables.job.template.metadata.all(key, key in ['labels', 'annotations', 'creationTimestamp']) &&
      'reeve.dev/task-uid' in variables.job.template.metadata.labels
  - message: its pod must have the same annotation reeve.dev/platform as the Job
    reason: Forbidden
    expression: |-
      variables.job.template.metadata.?annotations[?'reeve.dev/platform'].orValue('').split(' ') == variables.settings
  # reeve-grants checks any other name.
  - message: its pod must name its ServiceAccount, and not another attempt's
    reason: Forbidden
    expression: |-
      [variables.pod.?serviceAccountName.orValue('')].all(name,
        name == object.metadata.name || (name != '' && !name.startsWith('reeve-job-')))
  - message: its pod sets a field that a worker's may not; if a webhook adds it, see reeve enable --mutation
    reason: Forbidden
    expression: |-
      variables.pod.all(key, key in ['containers', 'volumes', 'restartPolicy', 'serviceAccountName', 'serviceAccount',
        'automountServiceAccountToken', 'enableServiceLinks', 'securityContext', 'dnsPolicy', 'schedulerName',
        'imagePullSecrets', 'nodeSelector', 'tolerations', 'terminationGracePeriodSeconds', 'runtimeClassName',
        'priorityClassName', 'initContainers'] + variables.fields) &&
      variables.pod.dnsPolicy == 'ClusterFirst' && !variables.pod.?enableServiceLinks.orValue(true) &&
      (variables.pod.schedulerName == 'default-scheduler' || 'schedulerName' in variables.fields)
  # job-files.yaml checks the helpers.
  - message: its pod has one container, or else the worker and the helpers for its files, in their order
    reason: Forbidden
    expression: |-
      size(variables.pod.containers) == 1 && variables.containers.map(one, string(one.name)) in [
        ['worker'], ['worker', 'reeve-fetch'], ['reeve-store', 'reeve-fetch', 'worker']]
  - message: a container sets a field that a worker's may not
    reason: Forbidden
    expression: |-
      variables.containers.all(container, container.?terminationMessagePolicy.orValue('') == 'File' &&
        container.all(key, key in ['name', 'image', 'imagePullPolicy', 'command', 'args', 'env', 'resources',
          'securityContext', 'terminationMessagePath', 'terminationMessagePolicy', 'volumeMounts', 'workingDir']) &&
        container.?volumeMounts.orValue([]).all(mount,
          mount.all(key, key in ['name', 'mountPath', 'readOnly', 'subPath'])))
  - message: its pod must have the sandbox's securityContext
    reason: Forbidden
    expression: |-
      variables.pod.securityContext == {'runAsNonRoot': dyn(true), 'runAsUser': dyn(65532), 'runAsGroup': dyn(65532),
        'fsGroup': dyn(65532), 'fsGroupChangePolicy': dyn('OnRootMismatch'),
        'seccompProfile': dyn({'type': 'RuntimeDefault'})} ||
      ('userids=platform' in variables.settings && variables.pod.securityContext == {'runAsNonRoot': dyn(true),
        'fsGroupChangePolicy': dyn('OnRootMismatch'), 'seccompProfile': dyn({'type': 'RuntimeDefault'})})
  # A webhook may name further capabilities to drop.
  - message: each container must have the sandbox's securityContext
    reason: Forbidden
    expression: |-
      variables.containers.all(container, [container.?securityContext.?capabilities.?drop.orValue([])].all(drop,
        'ALL' in drop && container.securityContext == {'allowPrivilegeEscalation': dyn(false),
          'readOnlyRootFilesystem': dyn(true), 'capabilities': dyn({'drop': drop})}))
  - message: a variable is a value, or one key of a Secret or ConfigMap
    reason: Forbidden
    expression: |-
      variables.containers.all(container, container.?env.orValue([]).all(variable,
        !has(variable.valueFrom) || variable.valueFrom.all(key, key in ['secretKeyRef', 'configMapKeyRef'])))
  - message: a volume is a Secret, a ConfigMap, a claim, an emptyDir, the downward API or the file service's token
    reason: Forbidden
    expression: |-
      variables.pod.?volumes.orValue([]).all(volume,
        volume.all(key, key in ['name', 'secret', 'configMap', 'persistentVolumeClaim', 'emptyDir', 'downwardAPI',
          'projected']) &&
        (!has(volume.projected) || (size(volume.projected.sources) == 1 &&
          volume.projected.sources[0].all(key, key == 'serviceAccountToken') &&
          volume.projected.sources[0].?serviceAccountToken.?audience.orValue('') == 'reeve-files' &&
          volume.projected.sources[0].serviceAccountToken.expirationSeconds <= 3600)))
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
  - name: containers
    expression: variables.pod.?containers.orValue([]) + variables.pod.?initContainers.orValue([])
  # CEL in Kubernetes 1.30 cannot flatten a list.
  - name: sources
    expression: |-
      (variables.containers[?0].?env.orValue([]) + variables.containers[?1].?env.orValue([]) +
        variables.containers[?2].?env.orValue([]) + variables.containers[?3].?env.orValue([])
      ).map(one, has(one.valueFrom), one.valueFrom)
  # platform.yaml checks these.
  - name: settings
    expression: "dyn(object).metadata.?annotations[?'reeve.dev/platform'].orValue('').split(' ')"
  - name: ownLabels
    expression: |-
      ['app.kubernetes.io/managed-by', 'reeve.dev/workflow', 'reeve.dev/workflow-uid', 'reeve.dev/step',
       'reeve.dev/task', 'reeve.dev/task-uid', 'reeve.dev/job', 'reeve.dev/worker', 'reeve.dev/standby'] +
      ['controller-uid', 'job-name', 'batch.kubernetes.io/controller-uid', 'batch.kubernetes.io/job-name'] +
      ['reeve.dev/api-server', 'reeve.dev/files', 'reeve.dev/environment']
  # The Job that installs run.requirements has grants of its own. builders.yaml checks what such a Job runs.
  - {name: isBuilder, expression: "'reeve.dev/environment' in variables.labels"}
  # Each is [API group, resource, name].
  - name: wanted
    expression: |-
      variables.sources.map(one, has(one.secretKeyRef), ['', 'secrets', string(one.secretKeyRef.name)]) +
      variables.volumes.map(one, has(one.secret),
        (variables.isBuilder ? ['reeve.dev', 'pythonsecrets'] : ['', 'secrets']) + [string(one.secret.secretName)]) +
      variables.containers[?0].?env.orValue([]).map(one, variables.isBuilder && one.name == 'INPUT_INDEX',
        ['reeve.dev', 'pythonindexes', string(one.value)]) +
      variables.pod.?imagePullSecrets.orValue([]).map(one, !('imagepullsecrets=' + string(one.name) in variables.settings),
        ['', 'secrets', string(one.name)]) +
      [variables.pod].map(pod, has(pod.serviceAccountName) && pod.serviceAccountName != object.metadata.name,
        ['', 'serviceaccounts', string(pod.serviceAccountName)]) +
      variables.sources.map(one, has(one.configMapKeyRef), ['', 'configmaps', string(one.configMapKeyRef.name)]) +
      variables.volumes.map(one, has(one.configMap), ['', 'configmaps', string(one.configMap.name)]) +
      variables.volumes.map(one, has(one.persistentVolumeClaim),
        ['', 'persistentvolumeclaims', string(one.persistentVolumeClaim.claimName)]) +
      [variables.pod].map(pod, has(pod.runtimeClassName),
        ['node.k8s.io', 'runtimeclasses', string(pod.runtimeClassName)]) +
      [variables.pod].map(pod, has(pod.priorityClassName),
        ['scheduling.k8s.io', 'priorityclasses', string(pod.priorityClassName)]) +
      variables.labels.map(key, !(key in variables.ownLabels) &&
        ![string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=label:' + name in variables.settings),
        key.startsWith('network.reeve.dev/')
        ? (variables.isBuilder ? ['reeve.dev', 'pythonnetworks'] : ['networking.k8s.io', 'networkpolicies']) +
          [string(key).substring(size('network.reeve.dev/'))]
        : ['reeve.dev', 'podlabels', key + '=' + string(variables.labels[key])]) +
      variables.annotations.map(key,
        !(key in ['reeve.dev/input.json', 'reeve.dev/task.json', 'reeve.dev/script', 'reeve.dev/platform',
          'reeve.dev/files.json']) &&
        !(key == 'kubectl.kubernetes.io/default-container' && variables.annotations[key] == 'worker') &&
        ![string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=annotation:' + name in variables.settings),
        ['reeve.dev', 'podannotations', key + '=' + string(variables.annotations[key])]) +
      variables.identity.map(key, key != 'reeve.dev/platform' && request.resource.resource == 'serviceaccounts' &&
        ![string(key), key.split('/')[0] + '/*'].exists(name, 'mutations=annotation:' + name in variables.settings),
        ['reeve.dev', 'serviceaccountannotations', key + '=' + string(variables.identity[key])])
  - name: checks
    expression: |-
      variables.wanted.map(one, authorizer.group(one[0]).resource(one[1]).namespace(request.namespace).name(one[2]))
  - name: refusal
    expression: |-
      'it names something that the Role reeve-grants does not list, among: ' +
      variables.wanted.map(one, one[1] + '/' + one[2]).join(', ') + '; if a webhook adds it, see reeve enable --mutation'
  validations:
  - message: it names more than 24 things from reeve-grants
    reason: Forbidden
    expression: |-
      size(variables.wanted) <= 24
  - message: its pod has more containers than this policy reads
    reason: Forbidden
    expression: |-
      size(variables.containers) <= 4
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 0 || variables.checks[0].check('use').allowed()) &&
      (size(variables.wanted) <= 1 || variables.checks[1].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 2 || variables.checks[2].check('use').allowed()) &&
      (size(variables.wanted) <= 3 || variables.checks[3].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 4 || variables.checks[4].check('use').allowed()) &&
      (size(variables.wanted) <= 5 || variables.checks[5].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 6 || variables.checks[6].check('use').allowed()) &&
      (size(variables.wanted) <= 7 || variables.checks[7].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 8 || variables.checks[8].check('use').allowed()) &&
      (size(variables.wanted) <= 9 || variables.checks[9].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 10 || variables.checks[10].check('use').allowed()) &&
      (size(variables.wanted) <= 11 || variables.checks[11].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 12 || variables.checks[12].check('use').allowed()) &&
      (size(variables.wanted) <= 13 || variables.checks[13].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 14 || variables.checks[14].check('use').allowed()) &&
      (size(variables.wanted) <= 15 || variables.checks[15].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 16 || variables.checks[16].check('use').allowed()) &&
      (size(variables.wanted) <= 17 || variables.checks[17].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 18 || variables.checks[18].check('use').allowed()) &&
      (size(variables.wanted) <= 19 || variables.checks[19].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 20 || variables.checks[20].check('use').allowed()) &&
      (size(variables.wanted) <= 21 || variables.checks[21].check('use').allowed())
  - message: it names something that the Role reeve-grants does not list
    messageExpression: variables.refusal
    reason: Forbidden
    expression: |-
      (size(variables.wanted) <= 22 || variables.checks[22].check('use').allowed()) &&
      (size(variables.wanted) <= 23 || variables.checks[23].check('use').allowed())
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: reeve-grants}
spec: {policyName: reeve-grants, validationActions: [Deny]}
