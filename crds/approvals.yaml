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
                description: The Task that waits.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              request:
                description: Its status.review.id, which stands for exactly what is being decided, this once.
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
                description: 'Your own user name: kubectl auth whoami. The API server refuses any other.'
                maxLength: 512
                minLength: 1
                type: string
              groups:
                description: Those of your own groups that make you a reviewer. The API server refuses any other.
                items:
                  maxLength: 512
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
              comment:
                description: Why. With Revise, the feedback that the producer gets.
                maxLength: 4096
                type: string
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
