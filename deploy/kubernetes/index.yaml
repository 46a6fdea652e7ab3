# One shard for each completion. Change the 4 in both places.
apiVersion: batch/v1
kind: Job
metadata:
  name: graft-index
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: OnFailure
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
      automountServiceAccountToken: false
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: graft-data}}
      containers:
        - name: index
          image: graft
          # Kubernetes counts from 0, and graft from 1.
          command: [tini, --, sh, -c]
          args:
            - exec graft index build /data/corpus --out /data/index --shard `expr $JOB_COMPLETION_INDEX + 1`/4
          resources:
            requests: {cpu: "2", memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
