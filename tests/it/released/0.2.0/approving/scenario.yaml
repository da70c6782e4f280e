# `holds`, `freeze` and `console`, on the bundled core.
env: {UP_URL: <REMOTE>}
steps:
  - tools: [get_item, frobnicate]
  - write:
      gateway.yaml: |
        mode: enforce
        core: local
        agent: {id: "agent:desk", session_id: desk, on_behalf_of: owner}
        upstreams: [{name: up, url: "${UP_URL}", unclassified: hold, target: {system: up, environment: production}}]
  - {launch: --config gateway.yaml}
  - {call: up__frobnicate, with: {id: 1, password: hush}, keep: {FIRST: /result/_meta/hold_id}, says: [" hold_id=", " expires_ts=", " decision_id="]}
  - {call: up__frobnicate, with: {id: 1, password: hush}}
  - {call: up__frobnicate, with: {id: 2}, keep: {SECOND: /result/_meta/hold_id}}
  - {run: holds list --json --config gateway.yaml}
  - {run: holds show <FIRST> --json --config gateway.yaml}
  - {run: holds approve <FIRST> --as owner}
  - {run: holds approve <FIRST> --as ada --reason fine --json --config gateway.yaml, says: [fine]}
  - {run: holds approve <FIRST> --as ada}
  - {run: holds --json reject <SECOND> --as ada --reason "not now" --config gateway.yaml, says: [not now]}
  - {run: holds list --status APPROVED --json}
  - {run: holds list --status rejected --json}

  - {run: freeze on --json --config gateway.yaml}
  - {run: freeze --json status --config gateway.yaml}
  - {call: up__frobnicate, with: {id: 1, password: hush}}
  - {call: up__get_item, with: {}}
  - {run: freeze off --json --config gateway.yaml}
  - {request: tools/call, with: {name: up__frobnicate, arguments: {id: 9}, _meta: {hold_id: <FIRST>}}, says: [reeflex_hold_envelope_mismatch]}
  - {request: tools/call, with: {name: up__frobnicate, arguments: {id: 1, password: hush}, _meta: {hold_id: <FIRST>}}}
  - {call: up__frobnicate, with: {id: 2}, says: [not now]}
  - {run: holds list --status consumed --json}
  - {run: holds list --status expired --json}
  - {run: holds list --status pending --json}

  - {call: up__frobnicate, with: {id: 3}, keep: {THIRD: /result/_meta/hold_id}}
  - {run: console --port <TAKEN_PORT>}
  - {serve: console --port 0 --as grace --config gateway.yaml, as: CONSOLE}
  - {http: GET <CONSOLE>/}
  - {http: "GET <CONSOLE>/?token=<CONSOLE_TOKEN>"}
  - {http: GET <CONSOLE>/api/board}
  # The page shows `decided_by` as it is, so it is text for people.
  - http: GET <CONSOLE>/api/board
    bearer: <CONSOLE_TOKEN>
    type_only: [/body/board/version, /body/core, /body/board/recent/0/decided_by, /body/board/recent/1/decided_by]
  - {http: POST <CONSOLE>/api/resolve, bearer: <CONSOLE_TOKEN>, body: {id: <THIRD>, decision: approve, reason: fine}, type_only: [/body/decided_by], says: [grace, fine]}
  - {http: POST <CONSOLE>/api/resolve, bearer: <CONSOLE_TOKEN>, body: {id: <THIRD>, decision: reject}}
  - {call: up__frobnicate, with: {id: 3}}
  - {stop: CONSOLE}
