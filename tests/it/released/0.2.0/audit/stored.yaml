project/audit.jsonl:
  file: audit.jsonl
project/policy/policy.rego: |
  package reeflex.policy

  decision := {"decision": "require_approval", "rule": "team/deletes", "reason": "a person checks"} if {
    input.action.verb == "delete"
  } else := {
    "decision": "allow",
    "rule": "team/rest",
    "reason": "harmless",
    "obligations": ["audit:full" | input.params.arguments.in_full],
  }
project/reeflex-mcp.yaml: |
  mode: enforce
  core: local
  local_core: {policy_dir: policy}
  audit: {path: audit.jsonl, signing_key_env: SIGNING_KEY}
  agent: {id: "agent:released", session_id: released}
  upstreams: [{name: up, url: "${UP_URL}", target: {system: up, environment: production}}]
project/state/core.db:
  file: core.db
