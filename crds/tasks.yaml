# Generated from operator/reeve/api by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tasks.reeve.dev
spec:
  group: reeve.dev
  scope: Namespaced
  names:
    kind: Task
    plural: tasks
    singular: task
    shortNames:
    - rtask
    categories:
    - reeve
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Attempts
      type: integer
      jsonPath: .status.usage.attempts
    - name: Progress
      type: integer
      jsonPath: .status.progress.done
    - name: Reason
      type: string
      jsonPath: .status.reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Worker
      type: string
      jsonPath: .spec.worker
      priority: 1
    - name: Item
      type: string
      jsonPath: .metadata.annotations.reeve\.dev/item
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.message
      priority: 1
    schema:
      openAPIV3Schema:
        description: One piece of work seen through to its end. A Workflow makes one for each step or item; you can too.
        properties:
          spec:
            description: What to run. Only suspend and cancel can be changed.
            properties:
              worker:
                description: The Worker to run.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              run:
                description: A program to run, given inline.
                properties:
                  image:
                    description: The container image. With `python` it replaces the shipped one, and must have the worker
                      SDK installed.
                    maxLength: 512
                    pattern: ^\S+$
                    type: string
                  command:
                    description: 'Replaces the image''s entrypoint. With `script`, the program that runs it: default sh. Never
                      evaluated.'
                    items:
                      type: string
                    maxItems: 256
                    minItems: 1
                    type: array
                  args:
                    description: Arguments. An item may be exactly one expression, in which `input` is the Task's.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                  script:
                    description: A script, whose path is passed to `command` before `args`. Never evaluated.
                    minLength: 1
                    type: string
                  python:
                    description: Python source that defines run(input, task) and returns the output. Never evaluated.
                    minLength: 1
                    type: string
                  env:
                    description: Environment variables. Never evaluated.
                    additionalProperties:
                      type: string
                    maxProperties: 256
                    type: object
                  resources:
                    description: CPU, memory and other resources for the container.
                    properties:
                      requests:
                        description: 'As on a container. Default: 10m of cpu and 32Mi of memory.'
                        additionalProperties:
                          pattern: ^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        maxProperties: 16
                        type: object
                      limits:
                        description: 'As on a container. Default: 512Mi of memory, or the request if there is one.'
                        additionalProperties:
                          pattern: ^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+))([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        maxProperties: 16
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: 'remove limits.ephemeral-storage: a worker evicted for it can look like one that succeeded'
                      rule: '!has(self.limits) || !(''ephemeral-storage'' in self.limits)'
                  outputFormat:
                    description: 'How to read $REEVE_OUTPUT: as JSON (default), or as Text less one final newline.'
                    enum:
                    - JSON
                    - Text
                    type: string
                  reports:
                    description: 'Gives each attempt a TaskReport for checkpoints, progress, usage and outputs up to 200 KiB.
                      Default: true for `python`, else false.'
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: set image or python
                  rule: has(dyn(self).image) || has(dyn(self).python)
                - message: command does not apply with python; remove one
                  rule: '!(has(dyn(self).command) && has(dyn(self).python))'
                - message: args does not apply with python; remove one
                  rule: '!(has(dyn(self).args) && has(dyn(self).python))'
                - message: script does not apply with python; remove one
                  rule: '!(has(dyn(self).script) && has(dyn(self).python))'
              timeout:
                description: For one attempt, from its container's start. Default 1h.
                maxLength: 42
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: write a duration like 90s, 1h30m or 7d
                  rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
              retry:
                description: Further attempts after a failure, a time-out, an invalid output or an unknown outcome.
                properties:
                  limit:
                    description: Further attempts after the first. Default 0.
                    maximum: 10000
                    minimum: 0
                    type: integer
                  backoff:
                    description: The wait before the first retry, which then doubles, with jitter. Default 1s.
                    maxLength: 42
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration like 90s, 1h30m or 7d
                      rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                  maxBackoff:
                    description: The longest wait. Default 5m, or `backoff` if that is longer.
                    maxLength: 42
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: write a duration like 90s, 1h30m or 7d
                      rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                type: object
              startTimeout:
                description: How long to wait for a missing Worker or a pod that cannot start. Default 10m. A full quota is
                  waited out.
                maxLength: 42
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: write a duration like 90s, 1h30m or 7d
                  rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
              fallback:
                description: Workers to try in order, each with `retry` afresh, when the one before is used up.
                items:
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                maxItems: 8
                type: array
              outputSchema:
                description: JSON Schema for the output, on top of the Worker's.
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
              input:
                description: What the worker is handed; default {}. Expressions in it are not evaluated.
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
              checkpoint:
                description: The checkpoint that the first attempt is handed. Only a Workflow sets it, when it resumes a step.
                x-kubernetes-preserve-unknown-fields: true
              suspend:
                description: Holds back new attempts.
                type: boolean
              cancel:
                description: Stops the running attempt and ends the Task.
                type: boolean
            type: object
            x-kubernetes-validations:
            - message: set exactly one of worker and run
              rule: '(has(dyn(self).worker) ? 1 : 0) + (has(dyn(self).run) ? 1 : 0) == 1'
            - message: 'worker cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).worker) == has(dyn(oldSelf).worker) && (!has(dyn(self).worker) || dyn(self).worker == dyn(oldSelf).worker)
            - message: 'run cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).run) == has(dyn(oldSelf).run) && (!has(dyn(self).run) || dyn(self).run == dyn(oldSelf).run)
            - message: 'timeout cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).timeout) == has(dyn(oldSelf).timeout) && (!has(dyn(self).timeout) || dyn(self).timeout ==
                dyn(oldSelf).timeout)
            - message: 'retry cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).retry) == has(dyn(oldSelf).retry) && (!has(dyn(self).retry) || dyn(self).retry == dyn(oldSelf).retry)
            - message: 'startTimeout cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).startTimeout) == has(dyn(oldSelf).startTimeout) && (!has(dyn(self).startTimeout) || dyn(self).startTimeout
                == dyn(oldSelf).startTimeout)
            - message: 'fallback cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).fallback) == has(dyn(oldSelf).fallback) && (!has(dyn(self).fallback) || dyn(self).fallback
                == dyn(oldSelf).fallback)
            - message: 'outputSchema cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).outputSchema) == has(dyn(oldSelf).outputSchema) && (!has(dyn(self).outputSchema) || dyn(self).outputSchema
                == dyn(oldSelf).outputSchema)
            - message: 'input cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).input) == has(dyn(oldSelf).input) && (!has(dyn(self).input) || dyn(self).input == dyn(oldSelf).input)
            - message: 'checkpoint cannot be changed: only suspend and cancel can; create a new Task'
              rule: has(dyn(self).checkpoint) == has(dyn(oldSelf).checkpoint) && (!has(dyn(self).checkpoint) || dyn(self).checkpoint
                == dyn(oldSelf).checkpoint)
          status:
            description: All that the operator knows of it.
            properties:
              reason:
                description: In one word, why it failed or what it waits for.
                type: string
              message:
                description: What happened, where, and what to change.
                type: string
              observedGeneration:
                description: The generation that this status is about; -1 until the operator has seen the object.
                type: integer
                default: -1
              conditions:
                description: The same story for `kubectl wait` and GitOps tools.
                items:
                  properties:
                    type:
                      description: Ready (succeeded), Reconciling (under way), Stalled (failed or cancelled) or Finished (any
                        ending).
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      type: string
                    reason:
                      description: The object's reason, or else its phase.
                      type: string
                    message:
                      description: The object's message, where the condition holds.
                      type: string
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      description: The generation that this condition is about.
                      type: integer
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  - observedGeneration
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              phase:
                description: Pending, Running, Suspended, Succeeded, Failed or Cancelled.
                enum:
                - Pending
                - Running
                - Suspended
                - Succeeded
                - Failed
                - Cancelled
                - Skipped
                type: string
              output:
                description: The result; absent if it is null.
                x-kubernetes-preserve-unknown-fields: true
              usage:
                description: What it has spent.
                properties:
                  attempts:
                    description: Attempts started, failed and superseded ones included.
                    type: integer
                  tokens:
                    description: Tokens that workers reported.
                    type: integer
                  cost:
                    description: Cost that workers reported, as a decimal number.
                    type: string
                type: object
              startedAt:
                description: When the operator took it up.
                format: date-time
                type: string
              finishedAt:
                description: When it ended.
                format: date-time
                type: string
              stage:
                description: 'Where the Task is: Resolve, Admit, Run, Stopping, Backoff or Done.'
                enum:
                - Resolve
                - Admit
                - Run
                - Stopping
                - Backoff
                - Done
                type: string
              since:
                description: When it began its current wait.
                format: date-time
                type: string
              retryAt:
                description: When the backoff ends.
                format: date-time
                type: string
              counters:
                description: What has been spent of `retry` and `fallback`.
                properties:
                  fallbacks:
                    description: Fallbacks begun; 0 while the Task's own program is tried.
                    type: integer
                  retries:
                    description: Retries spent on the current program.
                    type: integer
                  replacements:
                    description: Disrupted pods replaced since the last new checkpoint.
                    type: integer
                type: object
              attempts:
                description: The last 10 attempts, oldest first; usage.attempts counts them all.
                items:
                  properties:
                    number:
                      description: Counted from 1, over retries and fallbacks.
                      type: integer
                    worker:
                      description: The Worker that it runs; absent for an inline program.
                      type: string
                    job:
                      description: 'Its Job and ServiceAccount: kubectl logs job/NAME.'
                      type: string
                    jobUID:
                      description: Once this is recorded, the Job is never created again.
                      type: string
                    createdAt:
                      description: When it was admitted.
                      format: date-time
                      type: string
                    startedAt:
                      description: When its container started.
                      format: date-time
                      type: string
                    stop:
                      description: Present once it has been told to stop.
                      properties:
                        reason:
                          description: What the attempt will end as.
                          type: string
                        message:
                          description: Why it is stopped.
                          type: string
                        at:
                          description: When it was told to stop. A result from before then still counts.
                          format: date-time
                          type: string
                        mayHaveStarted:
                          description: False if its container was known not to have started by then.
                          type: boolean
                        goneAt:
                          description: When its pod was found gone without its container having been seen to end.
                          format: date-time
                          type: string
                      required:
                      - reason
                      - message
                      - at
                      - mayHaveStarted
                      type: object
                    finishedAt:
                      description: When it ended.
                      format: date-time
                      type: string
                    exitCode:
                      description: Its container's exit code.
                      type: integer
                    reason:
                      description: Succeeded, or why it did not.
                      type: string
                    message:
                      description: What went wrong.
                      type: string
                    warning:
                      description: What was wrong in its report, and so left out.
                      type: string
                    usage:
                      description: What it has reported.
                      properties:
                        attempts:
                          description: Attempts started, failed and superseded ones included.
                          type: integer
                        tokens:
                          description: Tokens that workers reported.
                          type: integer
                        cost:
                          description: Cost that workers reported, as a decimal number.
                          type: string
                      type: object
                  required:
                  - number
                  - job
                  - createdAt
                  type: object
                type: array
              uncertain:
                description: True if an attempt that did not succeed may have had its effect all the same.
                type: boolean
              checkpoint:
                description: The last checkpoint that a worker saved.
                x-kubernetes-preserve-unknown-fields: true
              progress:
                description: The progress that a worker last reported.
                properties:
                  done:
                    description: Units of work done.
                    format: int64
                    minimum: 0
                    type: integer
                  total:
                    description: Units of work in all, if known.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
              workers:
                description: The Workers as the Task found them. Editing a Worker does not change a Task that has started.
                items:
                  properties:
                    name:
                      description: The Worker's name.
                      type: string
                    spec:
                      description: Its spec when the Task first found it.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  - spec
                  type: object
                type: array
            type: object
            x-kubernetes-map-type: atomic
            default: {}
        required:
        - spec
        type: object
