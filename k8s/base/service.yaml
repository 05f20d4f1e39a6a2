apiVersion: v1
kind: Service
metadata:
  name: muster
spec:
  selector: { app.kubernetes.io/name: muster }
  ports:
    - { name: http, port: 7700, targetPort: http, appProtocol: http }
    - { name: grpc, port: 7701, targetPort: grpc, appProtocol: kubernetes.io/h2c }
