# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: approvals.reeve.dev
spec:
  group: reeve.dev
  scope: Namespaced
  names:
    kind: Approval
    plural: approvals
    singular: approval
    shortNames:
    - rapproval
    categories:
    - reeve
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Task
      type: string
      jsonPath: .spec.task
    - name: Decision
      type: string
      jsonPath: .spec.decision
    - name: By
      type: string
      jsonPath: .spec.by
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: One person's decision on one request. `reeve approve` fills it in for you.
        properties:
          spec:
            description: The decision.
            properties:
              task:
                description: The name of the Task that is waiting for the decision.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              request:
                description: The Task's status.review.id, which identifies exactly what is being decided, on this one occasion.
                maxLength: 64
                type: string
              decision:
                description: Approve, Reject, or for an output under validation, Revise.
                enum:
                - Approve
                - Reject
                - Revise
                type: string
              by:
                description: Your own user name, as `kubectl auth whoami` prints it. The API server refuses any other name.
                maxLength: 512
                minLength: 1
                type: string
              groups:
                description: The groups that make you a reviewer. The API server refuses a group that you are not in.
                items:
                  maxLength: 512
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
              comment:
                description: The reason for the decision. With Revise, the worker receives this as feedback.
                maxLength: 4096
                type: string
              set:
                description: With Approve, new values for fields of the input that the gate lists as `editable`.
                additionalProperties:
                  nullable: true
                  x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-map-type: atomic
            required:
            - task
            - request
            - decision
            - by
            type: object
            x-kubernetes-validations:
            - message: a decision cannot be changed
              rule: self == oldSelf
        required:
        - spec
        type: object
