# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: taskreports.reeve.dev
spec:
  group: reeve.dev
  scope: Namespaced
  names:
    kind: TaskReport
    plural: taskreports
    singular: taskreport
    shortNames:
    - rreport
    categories:
    - reeve
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Task
      type: string
      jsonPath: .spec.task
    - name: Done
      type: integer
      jsonPath: .status.progress.done
    - name: Total
      type: integer
      jsonPath: .status.progress.total
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: What one attempt reports. The operator creates it, and only that attempt may patch its status.
        properties:
          spec:
            description: The attempt that this report belongs to.
            properties:
              task:
                description: The Task that the attempt belongs to.
                type: string
              attempt:
                description: The attempt's number.
                type: integer
              assignment:
                description: For a standby pod, the work that it is to do. Only the operator sets this, and only once.
                properties:
                  pod:
                    description: The one pod that may take the assignment.
                    type: string
                  at:
                    description: When it was given.
                    format: date-time
                    type: string
                  files:
                    description: The files that the program finds in /reeve, by name.
                    additionalProperties:
                      type: string
                    type: object
                  variables:
                    description: The environment variables that depend on the attempt.
                    additionalProperties:
                      type: string
                    type: object
                required:
                - pod
                - at
                - files
                - variables
                type: object
                x-kubernetes-map-type: atomic
            type: object
          status:
            description: What the worker has reported.
            properties:
              output:
                description: 'The result as JSON text, up to 200 KiB. Write it last: it marks the work as done.'
                maxLength: 204800
                type: string
              checkpoint:
                description: The worker's state as JSON text, up to 32 KiB. The next attempt receives it.
                maxLength: 32768
                type: string
              progress:
                description: How much of its work the attempt has done.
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
              usage:
                description: What the attempt has spent.
                properties:
                  tokens:
                    description: Tokens that this attempt has spent so far.
                    format: int64
                    minimum: 0
                    type: integer
                  estimatedTokens:
                    description: How many of those tokens are an estimate, because the model's reply did not say.
                    format: int64
                    minimum: 0
                    type: integer
                  unpriced:
                    description: True if the attempt has called a model whose price it does not know.
                    type: boolean
                  cost:
                    description: 'What this attempt has cost so far: a decimal number, best written as a string like "0.012".'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              transcript:
                description: The value of a stored file that holds the attempt's model calls, as JSON text.
                maxLength: 1024
                type: string
              final:
                description: Set by Reeve's Python runner once the program has succeeded and nothing of it runs any more.
                type: boolean
              waiting:
                description: Set by a standby pod to its own name, once it is ready for an assignment.
                maxLength: 253
                type: string
            type: object
            x-kubernetes-map-type: atomic
        type: object
