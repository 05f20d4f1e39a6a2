apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: muster-workspaces
spec:
  # A team can move to any node, so the storage class must be a shared one, such as NFS.
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 20Gi }
