# The gateway governs only what passes through it. These make it the only way into the namespace.
# They take effect only if the cluster's network plugin enforces NetworkPolicy.

# Every pod here, present or future, accepts connections from the gateway and from nothing else.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-from-the-gateway
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: gateway }
---
# Anyone may reach the gateway, which checks their token.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-the-gateway
spec:
  podSelector:
    matchLabels: { app: gateway }
  policyTypes: [Ingress]
  ingress:
    - ports:
        - { port: http, protocol: TCP }
