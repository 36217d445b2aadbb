# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: idempotencyrecords.reeve.dev
spec:
  group: reeve.dev
  scope: Namespaced
  names:
    kind: IdempotencyRecord
    plural: idempotencyrecords
    singular: idempotencyrecord
    shortNames:
    - rkey
    categories:
    - reeve
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Worker
      type: string
      jsonPath: .spec.worker
    - name: Outcome
      type: string
      jsonPath: .spec.outcome
    - name: Holder
      type: string
      jsonPath: .spec.holder.name
    - name: Expires
      type: string
      jsonPath: .spec.expiresAt
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Key
      type: string
      jsonPath: .spec.key
      priority: 1
    schema:
      openAPIV3Schema:
        description: The lock on one idempotency key, and then its result. It has no owner, so it outlives the Workflow.
        properties:
          spec:
            description: The state of the key, which only the operator writes. Deleting the record frees the key.
            properties:
              worker:
                description: The Worker, or a digest of the inline program.
                type: string
              key:
                description: The idempotency key.
                type: string
              ofWorker:
                description: True for a key from the Worker's own `idempotencyKey`, which no step's key can name.
                type: boolean
              ttl:
                description: How long a result is kept.
                maxLength: 42
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: write a duration like 90s, 1h30m or 7d
                  rule: self.matches(r'^([0-9]{1,5}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
              undone:
                description: How many times the work has been compensated. After each time, workers receive a new key.
                type: integer
              inputDigest:
                description: A digest of the input that the key stands for.
                type: string
              askedDigest:
                description: If reviewers corrected that input, a digest of what was asked for. The key stands for that too.
                type: string
              correction:
                description: What those reviewers changed.
                properties:
                  values:
                    description: The new value of each field that was changed.
                    additionalProperties:
                      nullable: true
                      x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-map-type: atomic
                  by:
                    description: The users who have approved these values.
                    items:
                      type: string
                    type: array
                required:
                - values
                - by
                type: object
              holder:
                description: The Task that does, or did, the work. Absent while the key is free.
                properties:
                  name:
                    description: The Task's name.
                    type: string
                  uid:
                    description: The Task's UID.
                    type: string
                  work:
                    description: The Task's reeve.dev/work identifier, which a Task that resumes the same work shares.
                    type: string
                required:
                - name
                - uid
                - work
                type: object
              started:
                description: True once an atMostOnce Worker may have started.
                type: boolean
              inDoubt:
                description: True if an earlier holder's outcome is unknown. Only a success clears this.
                type: boolean
              outcome:
                description: How the work ended. It is absent while the work is under way.
                enum:
                - Succeeded
                - Unknown
                type: string
              output:
                description: The output of the Task that succeeded.
                x-kubernetes-preserve-unknown-fields: true
              expiresAt:
                description: When this record is removed.
                format: date-time
                type: string
            required:
            - worker
            - key
            - ttl
            type: object
        required:
        - spec
        type: object
