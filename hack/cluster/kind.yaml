apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
# The tests inject a sidecar with a MutatingAdmissionPolicy. Reeve itself needs neither setting.
featureGates: {MutatingAdmissionPolicy: true}
runtimeConfig: {admissionregistration.k8s.io/v1beta1: "true"}
nodes:
- role: control-plane
  image: kindest/node:v1.34.0
