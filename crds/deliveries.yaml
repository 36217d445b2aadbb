# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deliveries.reeve.dev
spec:
  group: reeve.dev
  scope: Namespaced
  names:
    kind: Delivery
    plural: deliveries
    singular: delivery
    shortNames:
    - rdelivery
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Trigger
      type: string
      jsonPath: .spec.trigger
    - name: Workflow
      type: string
      jsonPath: .spec.workflow
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: The receiver's record of one event, by which it knows a redelivery. Delete it to let the event run again.
        properties:
          spec:
            description: The event's run.
            properties:
              trigger:
                description: The Trigger that the event was delivered to.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              workflow:
                description: The name of the event's Workflow.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              stored:
                description: True once that Workflow has been created. From then on, a redelivery starts nothing.
                type: boolean
              expiresAt:
                description: When the event is forgotten.
                format: date-time
                type: string
            required:
            - trigger
            - workflow
            - expiresAt
            type: object
        required:
        - spec
        type: object
