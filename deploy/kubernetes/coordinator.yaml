apiVersion: v1
kind: Service
metadata:
  name: graft-coordinator
spec:
  selector: {app: graft-coordinator}
  ports:
    - {name: grpc, port: 7342}
---
# It exits with 2, and is started again, until the index is whole.
apiVersion: batch/v1
kind: Job
metadata:
  name: graft-coordinator
spec:
  backoffLimit: 100
  podReplacementPolicy: Failed
  template:
    metadata:
      labels: {app: graft-coordinator}
    spec:
      restartPolicy: OnFailure
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
      automountServiceAccountToken: false
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: graft-data}}
        - {name: secrets, secret: {secretName: graft}}
      containers:
        - name: coordinator
          image: graft
          args:
            - coordinator
            - /data/experiment.toml
            - --out=/data/run
            - --listen=0.0.0.0:7342
            - --token-file=/secrets/token
            - --tls-cert=/secrets/host.pem
            - --tls-key=/secrets/host.key
          # Kubernetes' own gRPC probe does not speak TLS.
          readinessProbe:
            tcpSocket: {port: 7342}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /secrets, readOnly: true}
