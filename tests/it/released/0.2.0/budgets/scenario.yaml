# Each budget that the release nearly spent is still spent, and a hold from observe mode still cannot be used.
# Each caller has a session of its own. Holds and charges last 95 years.
env:
  UP_URL: <REMOTE>
  REEFLEX_MCP_STATE_DIR: state
  REEFLEX_HOLD_TTL_SECONDS: "3000000000"
  REEFLEX_WINDOW_SECONDS: "3000000000"
  READER: reader
  DELETER: deleter
  SENDER: sender
  PAYER: payer
before_the_upgrade:
  - tools: &tools [get_items, delete_items, send_mails, pay, wipe, delete_project]
  - write:
      mappings/up.yaml: |
        tools:
          pay:
            verb: transact
            axes: {reversibility: recoverable, blast_radius: single, externality: internal}
            amount: {from_arg: amount, currency_arg: currency}
          wipe: {verb: update, axes: {reversibility: irreversible, blast_radius: broad, externality: internal}}
      reeflex-mcp.yaml: |
        mode: enforce
        core: local
        mappings_dir: mappings
        local_core: {budgets: {objects_touched: 6, deletions: 3, external_sends: 3, money: 100}}
        agent: {id: "agent:released", session_id: released}
        clients:
          - {token_env: READER, session_id: "agent:reader"}
          - {token_env: DELETER, session_id: "agent:deleter"}
          - {token_env: SENDER, session_id: "agent:sender"}
          - {token_env: PAYER, session_id: "agent:payer"}
        upstreams: [{name: up, url: "${UP_URL}", target: {system: up, environment: production}}]
  - {launch: "", env: {REEFLEX_MODE: observe}}
  - {call: up__wipe, with: {}}
  - {log: would-require_approval, of: STDIO}
  - {stop: STDIO}
  # A budget holds this call, whose class has since been corrected. Its approval must still cover it.
  - {launch: ""}
  - {call: up__delete_project, with: {ids: [1, 2, 3, 4]}, keep: {HOLD: /result/_meta/hold_id}}
  - {run: holds approve <HOLD> --as ada}
  - {stop: STDIO}
  - &serve {serve: --transport streamable-http --port 0, as: GATEWAY}
  - &reader {connect: <GATEWAY>/mcp, bearer: reader}
  - {call: up__get_items, with: {ids: [1, 2, 3, 4, 5]}}
  - &deleter {connect: <GATEWAY>/mcp, bearer: deleter}
  - {call: up__delete_items, with: {ids: [1, 2]}}
  - &sender {connect: <GATEWAY>/mcp, bearer: sender}
  - {call: up__send_mails, with: {ids: [1, 2]}}
  - &payer {connect: <GATEWAY>/mcp, bearer: payer}
  - {call: up__pay, with: {amount: 60.5, currency: EUR}}
  - {stop: GATEWAY}
steps:
  - tools: *tools
  - {run: holds list --json}
  - {run: holds list --all --json}
  - *serve
  - *reader
  - {call: up__get_items, with: {ids: [6]}}
  - {call: up__get_items, with: {ids: [7]}, says: [objects_touched]}
  - *deleter
  - {call: up__delete_items, with: {ids: [3]}}
  - {call: up__delete_items, with: {ids: [4]}, says: [deletions]}
  - *sender
  - {call: up__send_mails, with: {ids: [3]}}
  - {call: up__send_mails, with: {ids: [4]}, says: [external_sends]}
  - *payer
  - {call: up__pay, with: {amount: 39, currency: USD}}
  - {call: up__pay, with: {amount: 1, currency: EUR}, says: [money]}
  - {launch: ""}
  - {call: up__delete_project, with: {ids: [1, 2, 3, 4]}}
  - {call: up__wipe, with: {}}
