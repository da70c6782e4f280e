# The bundled core. Budgets and holds live here, so there is exactly one.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: core
spec:
  replicas: 1
  serviceName: core
  selector:
    matchLabels: { app: core }
  template:
    metadata:
      labels: { app: core }
    spec:
      automountServiceAccountToken: false
      # Service links would set variables such as REEFLEX_MCP_PORT to a URL.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: core
          image: reeflex-mcp
          args: [core, --host, 0.0.0.0]
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - name: REEFLEX_AUTH_TOKEN
              valueFrom: { secretKeyRef: { name: reeflex, key: CORE_TOKEN } }
            - name: REEFLEX_RESOLVER_TOKENS
              valueFrom: { secretKeyRef: { name: reeflex, key: RESOLVER_TOKENS } }
          volumeMounts:
            - { name: state, mountPath: /var/lib/reeflex-mcp }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: core
spec:
  selector: { app: core }
  ports:
    - { name: http, port: 8080, targetPort: http }
