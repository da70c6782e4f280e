# The gateway's config under both Compose and Kubernetes, where `core` and `tools` are service names.
mode: enforce
core: http://core:8080

service:
  stateless: true # any replica can take any request
  allowed_hosts: [gateway, gateway.reeflex.svc] # add each name that clients use

clients:
  - token_env: AGENT_TOKEN
    session_id: agent:example

upstreams:
  - name: tools
    url: http://tools:8000/mcp
    target: { system: tools, environment: production }
