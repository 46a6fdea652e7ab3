# Holds corpus/, experiment.toml and the dataset, and receives index/ and run/.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: graft-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 200Gi
