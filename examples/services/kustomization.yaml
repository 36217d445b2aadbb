# What the examples in ../agents call, and who reviews them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [access.yaml, mailbox.yaml, ledger.yaml]
generatorOptions: {disableNameSuffixHash: true}
configMapGenerator:
- {name: example-server, files: [server.py]}
secretGenerator:
- {name: ledger, literals: [token=only-for-this-example]}
