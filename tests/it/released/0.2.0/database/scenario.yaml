# The release held four deletes. The first stayed pending, the second was approved, the third rejected, and the fourth
# approved and run. That spent the budget. It was then frozen. Holds and charges last 95 years.
env: {UP_URL: <REMOTE>, REEFLEX_HOLD_TTL_SECONDS: "3000000000", REEFLEX_WINDOW_SECONDS: "3000000000"}
before_the_upgrade:
  - write:
      reeflex-mcp.yaml: |
        mode: enforce
        core: local
        agent: {id: "agent:released", session_id: released}
        upstreams: [{name: up, url: "${UP_URL}", target: {system: up, environment: production}}]
  - {launch: ""}
  - {call: up__delete_items, with: &pending {ids: [0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]}}
  - {call: up__delete_items, with: &approved {ids: [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]}, keep: {HOLD: /result/_meta/hold_id}}
  - {run: holds approve <HOLD> --as ada}
  - {call: up__delete_items, with: &rejected {ids: [2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2]}, keep: {HOLD: /result/_meta/hold_id}}
  - {run: holds reject <HOLD> --as ada --reason "archive first"}
  - {call: up__delete_items, with: &spent {ids: [3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3,3]}, keep: {HOLD: /result/_meta/hold_id}}
  - {run: holds approve <HOLD> --as ada}
  - {call: up__delete_items, with: *spent, says: ['"calls_run":1']}
  - {stop: STDIO}
  - {run: freeze on}
steps:
  - {run: holds list --all --json}
  - {run: freeze status --json}
  - {launch: ""}
  - {call: up__delete_items, with: *approved}
  - {run: freeze off --json}
  - {call: up__delete_items, with: *pending, keep: {HOLD: /result/_meta/hold_id}}
  - {call: up__delete_items, with: *approved}
  - {call: up__delete_items, with: *approved}
  - {call: up__delete_items, with: *rejected, says: [archive first]}
  - {call: up__delete_items, with: *spent}
  - {call: up__get_item, with: {}}
  - {run: holds approve <HOLD> --as ada}
  - {call: up__delete_items, with: *pending}
