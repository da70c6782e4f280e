# The gateway over HTTP: its routes, metrics and log, what it sends to core, and the commands that reload it.
env: {UP_URL: <REMOTE>, CRM_TOKEN: crm-token, REEFLEX_CORE_TOKEN: core-token, REEFLEX_MCP_ADMIN_TOKEN: admin-token}
steps:
  - write:
      gateway.yaml: |
        mode: enforce
        core: <STAND_IN_CORE>
        upstreams:
          - {name: up, url: "${UP_URL}", target: {system: up, environment: production}}
  - {run: --config gateway.yaml --transport streamable-http --port <TAKEN_PORT>}
  - {run: --config gateway.yaml --transport streamable-http --port 0 --host 0.0.0.0, says: [allow_anonymous]}
  - {serve: --config gateway.yaml --transport streamable-http --host 127.0.0.1 --port 0 --log-format json, as: GATEWAY}
  - {http: GET <GATEWAY>/healthz}
  - {http: GET <GATEWAY>/readyz}
  - {http: POST <GATEWAY>/mcp, body: &list {jsonrpc: "2.0", id: 1, method: tools/list}}
  - {http: POST <GATEWAY>/mcp, body: *list, headers: {mcp-session-id: unknown}}
  - {connect: <GATEWAY>/mcp}
  - {request: tools/list, with: {}}
  - request: tools/call
    with: {name: up__get_item, arguments: {id: 7, api_key: hush}, _meta: {traceparent: 00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01}}
  - {received: core}
  - {log: "classified 'up__get_item' via 'heuristic:read' -> verb='read'", of: GATEWAY}
  - core_answers: {decision: allow, obligations: ["redact:pii"]}
  - {call: up__get_item, with: {mail: ada@example.com}}
  - core_answers: {decision: allow, obligations: [unheard-of]}
  - {call: up__get_item, with: {}}
  - core_answers: {decision: deny}
  - {call: up__create_item, with: {}}
  - core_answers: {decision: require_approval, hold_id: h-1, expires_ts: "2120-01-01T00:00:00Z"}
  - {call: up__delete_items, with: {ids: [1]}}
  - core_answers: {decision: perhaps}
  - {call: up__get_item, with: {}}
  - {call: up__unknown, with: {}}
  - {log: up__unknown, of: GATEWAY}
  - {http: GET <GATEWAY>/metrics}
  - core_answers: {decision: allow}
  - calls_fail: {code: 7, message: "no", data: {field: id}}
  - {call: up__get_item, with: {}}
  - calls_fail: {code: 7, message: "no", data: as text}
  - {call: up__get_item, with: {}}

  - {http: POST <GATEWAY>/admin/reload}
  - {http: POST <GATEWAY>/admin/reload, bearer: admin-token}
  - {run: add child --config gateway.yaml --gateway-url <GATEWAY> --system shop --environment dev --command <CHILD> <CHILD_ADDRESS>}
  - {list: tools}
  - run: add crm --config gateway.yaml --url <REMOTE> --token-env CRM_TOKEN
    env: {REEFLEX_MCP_HOST: 127.0.0.1, REEFLEX_MCP_PORT: <GATEWAY_PORT>}
  - {list: tools}
  - {run: add crm --config gateway.yaml --url <REMOTE> --no-reload}
  - {run: add spare --config gateway.yaml --optional --no-reload -- ./absent --url x}
  - {read: gateway.yaml}
  - edit: {file: gateway.yaml, from: "name: up,", to: "name: renamed,"}
  - {http: POST <GATEWAY>/admin/reload, bearer: admin-token}
  - edit: {file: gateway.yaml, from: "required: false", to: "required: true"}
  - {http: POST <GATEWAY>/admin/reload, bearer: admin-token}
  - {http: GET <GATEWAY>/readyz}
  - edit: {file: gateway.yaml, from: "mode:", to: "mood:"}
  - {http: POST <GATEWAY>/admin/reload, bearer: admin-token}
  - {stop: GATEWAY}
