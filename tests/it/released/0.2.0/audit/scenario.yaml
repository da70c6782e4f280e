# One process of the release read, wrote, was held, ran the approved call, named an unknown tool, and wrote under
# `audit:full`. Then the file is read, continued in observe mode, and damaged.
env:
  UP_URL: <REMOTE>
  REEFLEX_MCP_STATE_DIR: state
  SIGNING_KEY: "1111111111111111111111111111111111111111111111111111111111111111"
before_the_upgrade:
  - write:
      policy/policy.rego: |
        package reeflex.policy

        decision := {"decision": "require_approval", "rule": "team/deletes", "reason": "a person checks"} if {
          input.action.verb == "delete"
        } else := {
          "decision": "allow",
          "rule": "team/rest",
          "reason": "harmless",
          "obligations": ["audit:full" | input.params.arguments.in_full],
        }
      reeflex-mcp.yaml: |
        mode: enforce
        core: local
        local_core: {policy_dir: policy}
        audit: {path: audit.jsonl, signing_key_env: SIGNING_KEY}
        agent: {id: "agent:released", session_id: released}
        upstreams: [{name: up, url: "${UP_URL}", target: {system: up, environment: production}}]
  - {launch: ""}
  - {call: up__get_item, with: {id: 1}}
  - {call: up__create_item, with: {name: one}}
  - {call: up__delete_items, with: {ids: [1, 2]}, keep: {HOLD: /result/_meta/hold_id}}
  - {run: holds approve <HOLD> --as ada}
  - {call: up__delete_items, with: {ids: [1, 2]}}
  - {call: up__unknown, with: {}}
  - {call: up__create_item, with: {in_full: true, password: hush}}
  - {stop: STDIO}
steps:
  - {run: audit verify --json}
  - {run: audit verify audit.jsonl --json --public-key d04ab232742bb4ab3a1368bd4615e4e6d0224ab71a016baf8520a332c9778737}
  - {run: audit verify --config reeflex-mcp.yaml --json --public-key d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a}
  - {run: audit report --config reeflex-mcp.yaml --json}
  - {run: audit report audit.jsonl --top 1, says: [team/deletes]}

  - {launch: ""}
  - {call: up__create_item, with: {in_full: true, password: hush}}
  - {call: up__delete_items, with: {ids: [3]}, keep: {HOLD: /result/_meta/hold_id}}
  - {run: holds approve <HOLD> --as ada}
  - {call: up__delete_items, with: {ids: [3]}}
  - {stop: STDIO}
  - {launch: "", env: {REEFLEX_MODE: observe}}
  - {call: up__delete_items, with: {ids: [4]}, may_differ: {/result/_meta/decision_id: Observe does not wait long for core.}}
  - {log: "observe: would-require_approval", of: STDIO}
  - {stop: STDIO}
  - {read: audit.jsonl}
  # A peak is that of one hour, so it depends on how long ago the stored calls were made.
  - {run: audit report --json, may_differ: {/json/budgets/0/peak: &hour Another hour., /json/budgets/1/peak: *hour, /json/budgets/2/peak: *hour}}
  - {run: audit verify, says: [3 process(es)]}
  - edit: {file: audit.jsonl, from: held, to: completed}
  - {run: audit verify --json, type_only: [/json/records, /json/signers/d04ab232742bb4ab3a1368bd4615e4e6d0224ab71a016baf8520a332c9778737]}
