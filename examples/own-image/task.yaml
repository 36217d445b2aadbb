# A worker with a dependency, as an image of its own: hack/cluster.sh build render:1 examples/own-image
apiVersion: reeve.dev/v1alpha1
kind: Task
metadata: {name: render}
spec:
  run: {image: "render:1", reports: true}
  input: {markdown: "*Hello*"}
