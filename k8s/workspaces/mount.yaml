apiVersion: apps/v1
kind: Deployment
metadata:
  name: muster
spec:
  template:
    spec:
      securityContext: { fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: muster
          env:
            - { name: MUSTER_WORKSPACES, value: /workspaces }
          volumeMounts:
            - { name: workspaces, mountPath: /workspaces }
      volumes:
        - { name: workspaces, persistentVolumeClaim: { claimName: muster-workspaces } }
