apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: reeflex
resources:
  - kubernetes/gateway.yaml
  - kubernetes/core.yaml
  - kubernetes/console.yaml
  - kubernetes/network-policy.yaml
# The generated name changes with the file, so an edit rolls the replicas.
configMapGenerator:
  - name: gateway
    files: [reeflex-mcp.yaml]
images:
  - name: reeflex-mcp
    newName: registry.example/reeflex-mcp
    newTag: 0.3.0
