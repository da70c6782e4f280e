home/.local/share/reeflex-mcp/core.db:
  file: core.db
project/reeflex-mcp.yaml: |
  mode: enforce
  core: local
  agent: {id: "agent:released", session_id: released}
  upstreams: [{name: up, url: "${UP_URL}", target: {system: up, environment: production}}]
