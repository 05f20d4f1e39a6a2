# Nodes never connect to each other: they talk through NATS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: muster
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: muster }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { muster-client: 'true' }
        - namespaceSelector:
            matchLabels: { muster-client: 'true' }
      ports: [{ port: http }, { port: grpc }]
  egress:
    # DNS, Postgres, NATS and OTLP. Add a `to` once you know where yours are.
    - ports: [{ port: 53, protocol: UDP }, { port: 53 }, { port: 5432 }, { port: 4222 }, { port: 4318 }]
    # Model providers and the public web, but no private network and no cloud metadata service.
    - ports: [{ port: 443 }, { port: 80 }]
      to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: '2000::/3' }
