# A work-queue Job: it is complete when its workers hear that the run is over.
apiVersion: batch/v1
kind: Job
metadata:
  name: graft-workers
spec:
  parallelism: 8
  backoffLimit: 1000
  template:
    spec:
      restartPolicy: OnFailure
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
      automountServiceAccountToken: false
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: graft-data}}
        - {name: secrets, secret: {secretName: graft, items: [{key: token, path: token}, {key: host.pem, path: host.pem}]}}
        - {name: cache, emptyDir: {}}
      containers:
        - name: worker
          image: graft
          args:
            - worker
            - https://graft-coordinator:7342
            - --jobs=1
            - --token-file=/secrets/token
            - --tls-ca=/secrets/host.pem
          env:
            - {name: GRAFT_CACHE_DIR, value: /cache}
          resources:
            requests: {cpu: "1", memory: 9Gi}
          volumeMounts:
            - {name: data, mountPath: /data, readOnly: true}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: cache, mountPath: /cache}
