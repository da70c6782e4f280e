# `reeflex-mcp core`: its routes and variables, and the input that a policy gets.
env:
  REEFLEX_AUTH_TOKEN: gateway-token
  REEFLEX_RESOLVER_TOKENS: '{"ada-token": {"type": "human", "id": "ada"}, "bot-token": {"type": "agent", "id": "bot"}}'
steps:
  - {run: core --port <TAKEN_PORT>}
  - {run: core, env: {REEFLEX_PORT: <TAKEN_PORT>}}
  - {run: core --port 0 --host 0.0.0.0, env: {REEFLEX_AUTH_TOKEN: ""}, says: [0.0.0.0]}
  - {run: core --port 0, env: {REEFLEX_AUTH_TOKEN: "", REEFLEX_HOST: 0.0.0.0}, says: [0.0.0.0]}

  - {serve: core --host 127.0.0.1 --port 0, as: CORE, env: {REEFLEX_HOLD_TTL_SECONDS: "3000000000"}}
  - {http: GET <CORE>/healthz}
  - {http: GET <CORE>/v1/holds}
  - {http: GET <CORE>/nowhere, bearer: gateway-token}
  - {http: GET <CORE>/v1/decide, bearer: gateway-token}
  - {http: POST <CORE>/v1/decide, bearer: gateway-token, body: {}}
  - http: POST <CORE>/v1/decide
    bearer: gateway-token
    body: &harmless
      agent: &agent {id: "agent:test", session_id: session, on_behalf_of: null}
      action: &action {namespace: shop, ability: shop/orders, verb: update}
      target: &target {kind: orders, environment: production}
      params: {amount: 5, currency: EUR}
      magnitude: {count: 2}
      axes: {reversibility: reversible, blast_radius: single, externality: internal}
  - &hold
    http: POST <CORE>/v1/decide
    bearer: gateway-token
    body: {agent: *agent, action: *action, target: *target, axes: &risky {reversibility: irreversible, blast_radius: broad, externality: internal}}
    keep: {HOLD: /body/hold_id}
    says: ['"expires_ts":"21']
  - *hold
  - {http: "GET <CORE>/v1/holds?status=pending&limit=1", bearer: gateway-token, keep: {CURSOR: /body/next_cursor}, type_only: [/body/next_cursor]}
  - {http: "GET <CORE>/v1/holds?status=pending&cursor=<CURSOR>", bearer: gateway-token}
  - {http: GET <CORE>/v1/holds/<HOLD>, bearer: gateway-token}
  - {http: GET <CORE>/v1/holds/absent, bearer: gateway-token}
  - {http: POST <CORE>/v1/holds/<HOLD>/resolve, bearer: gateway-token, body: &by_ada {decision: approve, principal: {type: human, id: ada}}}
  - {http: POST <CORE>/v1/holds/<HOLD>/resolve, bearer: bot-token, body: &by_bot {decision: approve, principal: {type: agent, id: bot}}}
  - {http: POST <CORE>/v1/holds/<HOLD>/resolve, bearer: ada-token, body: *by_ada}
  - {http: POST <CORE>/v1/holds/<HOLD>/resolve, bearer: ada-token, body: *by_ada}
  - http: POST <CORE>/v1/decide
    bearer: gateway-token
    body: &retry {agent: *agent, action: *action, target: *target, axes: *risky, approval: {present: true, hold_id: <HOLD>}}
  - {http: POST <CORE>/v1/decide, bearer: gateway-token, body: *retry, says: ['"reason":"reeflex_hold_consumed"']}
  - *hold
  - {run: holds list, env: {REEFLEX_CORE_URL: <CORE>}}
  - {run: freeze on, env: {REEFLEX_CORE_URL: <CORE>, REEFLEX_CORE_TOKEN: gateway-token}}
  - run: holds reject <HOLD> --as ada --json
    env: {REEFLEX_CORE_URL: <CORE>, REEFLEX_CORE_TOKEN: gateway-token, REEFLEX_APPROVER_TOKEN: ada-token}
  - {stop: CORE}

  - serve: core --port 0
    as: CORE
    env:
      REEFLEX_HOLD_TTL_SECONDS: "3000000000"
      REEFLEX_MCP_STATE_DIR: open
      REEFLEX_RESOLVER_TOKENS: ""
      REEFLEX_REQUIRE_VERIFIED_APPROVER: "off"
      REEFLEX_RESOLUTION_POLICY: '{"default": ["agent"]}'
  - *hold
  - {http: POST <CORE>/v1/holds/<HOLD>/resolve, bearer: gateway-token, body: *by_ada}
  - {http: POST <CORE>/v1/holds/<HOLD>/resolve, bearer: gateway-token, body: *by_bot}
  - {stop: CORE}

  - {serve: core --port 0, as: CORE, env: {REEFLEX_FREEZE: "true"}}
  - &decide {http: POST <CORE>/v1/decide, bearer: gateway-token, body: *harmless}
  - {stop: CORE}
  - {serve: core --port 0, as: CORE, env: {REEFLEX_MAX_BODY_BYTES: "10"}}
  - *decide
  - {stop: CORE}

  - write:
      echo/limits.json: '{"team": "web"}'
      echo/policy.rego: |
        package reeflex.policy

        decision := {"decision": "allow", "rule": "team/echo", "reason": "", "obligations": [json.marshal(input), data.team]}
      core.yaml: |
        local_core: {budgets: {objects_touched: 1000, deletions: 900, external_sends: 800, money: {EUR: 700}}}
  - serve: core --port 0 --config core.yaml
    as: CORE
    env: {REEFLEX_POLICY_DIR: echo, REEFLEX_WINDOW_SECONDS: "7200", REEFLEX_MCP_STATE_DIR: echoing}
  - *decide
  - *decide
