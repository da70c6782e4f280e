project/mappings/up.yaml: |
  tools:
    pay:
      verb: transact
      axes: {reversibility: recoverable, blast_radius: single, externality: internal}
      amount: {from_arg: amount, currency_arg: currency}
    wipe: {verb: update, axes: {reversibility: irreversible, blast_radius: broad, externality: internal}}
project/reeflex-mcp.yaml: |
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
project/state/core.db:
  file: core.db
