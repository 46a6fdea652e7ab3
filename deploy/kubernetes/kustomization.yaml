# kubectl apply -k deploy/kubernetes; docs/clusters.md says what must exist first.
resources:
  - data.yaml
  - index.yaml
  - coordinator.yaml
  - workers.yaml
images:
  - name: graft
    newName: graft # your registry's name for it
    newTag: "0.1.0"
