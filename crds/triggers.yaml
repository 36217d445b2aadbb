# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: triggers.reeve.dev
spec:
  group: reeve.dev
  scope: Namespaced
  names:
    kind: Trigger
    plural: triggers
    singular: trigger
    shortNames:
    - rtrigger
    categories:
    - reeve
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Template
      type: string
      jsonPath: .spec.template
    - name: URL
      type: string
      jsonPath: .status.url
    - name: Reason
      type: string
      jsonPath: .status.reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.message
      priority: 1
    schema:
      openAPIV3Schema:
        description: A webhook that starts a run of a WorkflowTemplate for each event.
        properties:
          spec:
            description: What to run, and how to check and read a delivery.
            properties:
              template:
                description: The WorkflowTemplate to run. It must be granted with `reeve enable --trigger-template`.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              secret:
                description: The secret that the sender signs with, or shows as its bearer token.
                properties:
                  name:
                    description: A Secret in this namespace. It must be granted with `reeve enable --trigger-secret`.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  key:
                    description: The key within the Secret. Default `secret`.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              verify:
                description: 'How the sender proves itself: GitHub, StandardWebhooks or Bearer.'
                enum:
                - GitHub
                - StandardWebhooks
                - Bearer
                type: string
              when:
                description: An expression over `body` and `headers`. A delivery for which it is false is accepted, and starts
                  nothing.
                maxLength: 4096
                minLength: 1
                type: string
              input:
                description: 'The run''s input, which may hold expressions over `body` and `headers`. Default: the body.'
                x-kubernetes-preserve-unknown-fields: true
              deduplicateBy:
                description: 'Text with expressions. Deliveries for which it gives the same are one event. Default: the signed
                  id for StandardWebhooks, the body''s hash for GitHub, and nothing for Bearer.'
                maxLength: 4096
                minLength: 1
                type: string
            required:
            - template
            - secret
            - verify
            type: object
          status:
            description: The URL, and whether deliveries are accepted. The receiver writes it.
            properties:
              reason:
                description: One word that says why the object failed, or what it is waiting for.
                type: string
              message:
                description: What happened, where, and what to change.
                type: string
              observedGeneration:
                description: The generation that this status is about; -1 until the operator has seen the object.
                type: integer
                default: -1
              conditions:
                description: The same state as standard conditions, for `kubectl wait` and GitOps tools.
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
                      description: The object's reason, or its phase if it has no reason.
                      type: string
                    message:
                      description: The object's message, if the condition is true.
                      type: string
                    lastTransitionTime:
                      description: When the condition's status last changed.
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
              url:
                description: Where the sender must POST its deliveries.
                type: string
            type: object
            x-kubernetes-map-type: atomic
            default: {}
        required:
        - spec
        type: object
