# Generated from operator/reeve/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: signals.reeve.dev
spec:
  group: reeve.dev
  scope: Namespaced
  names:
    kind: Signal
    plural: signals
    singular: signal
    shortNames:
    - rsignal
    categories:
    - reeve
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Workflow
      type: string
      jsonPath: .spec.workflow
    - name: Step
      type: string
      jsonPath: .spec.step
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: Data for a step that waits for it. It proves nothing about its sender, so it is not an approval.
        properties:
          spec:
            description: The step, and the data. `reeve signal` fills this in for you.
            properties:
              workflow:
                description: The name of the Workflow, which must exist already. A child Workflow goes by its own name.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              step:
                description: The name of the step that has `wait.signal`.
                maxLength: 63
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: use at most 63 lower-case letters, digits and inner hyphens
                  rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
              data:
                description: What becomes the step's output; default {}. At most 200 KiB, and no file values.
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
            required:
            - workflow
            - step
            type: object
            x-kubernetes-validations:
            - message: workflow cannot be changed; create a new Signal
              rule: has(dyn(self).workflow) == has(dyn(oldSelf).workflow) && (!has(dyn(self).workflow) || dyn(self).workflow
                == dyn(oldSelf).workflow)
            - message: step cannot be changed; create a new Signal
              rule: has(dyn(self).step) == has(dyn(oldSelf).step) && (!has(dyn(self).step) || dyn(self).step == dyn(oldSelf).step)
            - message: data cannot be changed; create a new Signal
              rule: has(dyn(self).data) == has(dyn(oldSelf).data) && (!has(dyn(self).data) || dyn(self).data == dyn(oldSelf).data)
        required:
        - spec
        type: object
