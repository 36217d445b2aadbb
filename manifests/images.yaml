# Lets the `images` of an overlay replace the Python worker's image as well as the operator's.
images:
- kind: Deployment
  path: spec/template/metadata/annotations/reeve.dev\/python-image
