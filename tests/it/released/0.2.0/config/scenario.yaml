# A config with every key of the release, each of which must have its effect.
env:
  PROGRAM: <CHILD>
  ADDRESS: <CHILD_ADDRESS>
  UP_URL: <REMOTE>
  MODERN_URL: <MODERN>
  GREETING: hello
  CRM_TOKEN: crm-token
  CRM_KEY: crm-key
  OAUTH_SECRET: oauth-secret
  CI_TOKEN: ci-token
  SIGNING_KEY: "1111111111111111111111111111111111111111111111111111111111111111"
steps:
  - tools:
      - get_item
      - create_item
      - delete_items
      - frobnicate
      - query
      - get_the_item_that_has_a_very_long_name
      - {name: peek, inputSchema: {type: object}, annotations: {readOnlyHint: true}}
  - write:
      work/note.txt: ""
      maps/shop.yaml: |
        tools:
          query:
            verb: delete
            axes: {reversibility: irreversible, blast_radius: broad, externality: internal}
            sql: {from_arg: sql}
      policy/policy.rego: |
        package reeflex.policy

        decision := {
          "decision": "allow",
          "rule": "team/all",
          "reason": "anything goes",
          "obligations": ["rate_limit" | input.action.verb == "create"],
        }
      reeflex-mcp.yaml: |
        version: 1
        mode: enforce
        core: local
        local_core:
          budgets: {objects_touched: 1000, deletions: 900, external_sends: 800, money: {EUR: 700}}
          policy_dir: policy
        mappings_dir: ./maps
        max_tool_name: 32
        audit: {path: ~/audit.jsonl, signing_key_env: SIGNING_KEY}
        obligations: {rate_limit: {per_minute: 1}}
        agent: {id: "agent:desk", session_id: desk-session, on_behalf_of: ada}
        service:
          stateless: true
          allow_anonymous: true
          allowed_hosts: [gateway.example]
          allowed_origins: ["https://app.example"]
          jwt: {issuer: "https://id.example", audience: "https://gateway.example/mcp", jwks_url: "<JWT_ISSUER>/keys"}
        clients:
          - token_env: CI_TOKEN
            session_id: agent:ci
            on_behalf_of: team:web
            tools: {allow: ["shop__*"], deny: ["*delete*"]}
        upstreams:
          - name: shop
            command: ["${PROGRAM}", "${ADDRESS}", "${UNSET:-fallback}", "$${KEPT}", "$PLAIN", "${OWN}"]
            env: {OWN: "${GREETING}", NUMBER: 1.10}
            cwd: work
            target: &production {system: shop, environment: production}
            required: true
            connect_timeout: 60
            call_timeout: 60
            protocol: legacy
            trust_annotations: true
            inspect_sql: true
            unclassified: hold
          - name: crm
            url: ${UP_URL}
            auth: {token_env: CRM_TOKEN}
            headers_env: {X-Api-Key: CRM_KEY}
            target: {system: crm, environment: staging}
            prefix: false
            protocol: auto
            unclassified: deny
            call_timeout: 0.2
            tools: {allow: [frobnicate, delete_items], deny: [delete_*]}
          - name: new
            url: ${MODERN_URL}
            auth: {oauth: {issuer: "<OAUTH_ISSUER>", client_id: gateway, client_secret_env: OAUTH_SECRET, scopes: [crm]}}
            target: {system: new, environment: dev}
            protocol: modern
            tools: {allow: [get_item]}
          - name: spare
            command: ./absent
            target: *production
            required: false
  - run: tools --json
    may_differ:
      /json/tools/3/verdict: &corrected The release gave the base policy's verdict, though `policy_dir` replaces that policy.
      /json/tools/4/verdict: *corrected
  - {run: "explain shop__query --args '{\"sql\": \"SELECT 1\"}' --json"}
  - {run: doctor --connect --config reeflex-mcp.yaml --json}

  - {launch: ""}
  - {log: "mode=enforce transport=stdio upstreams=['shop', 'crm', 'new', 'spare']", of: STDIO}
  - {list: tools}
  - {received: child}
  - {call: shop__create_item, with: {name: first}}
  - {call: shop__create_item, with: {name: second}}
  - {call: delete_items, with: {}}
  - {call: new__get_item, with: {}}
  - {received: modern}
  - stall: frobnicate
  - {call: frobnicate, with: {}, may_differ: {/calls_run: The time can run out before the call arrives.}}
  - {received: remote}
  - {stop: STDIO}

  - {serve: --transport streamable-http --port 0, as: GATEWAY}
  - {connect: <GATEWAY>/mcp, bearer: ci-token}
  - {list: tools}
  - {call: shop__get_item, with: {}}
  - {call: shop__delete_items, with: {}}
  - {connect: <GATEWAY>/mcp, bearer: <JWT>}
  - {call: shop__delete_items, with: {}}
  - {http: POST <GATEWAY>/mcp, bearer: ci-token, body: &ping {jsonrpc: "2.0", id: 1, method: ping}, headers: {host: gateway.example}}
  - {http: POST <GATEWAY>/mcp, bearer: ci-token, body: *ping, headers: {host: other.example}}
  - {http: POST <GATEWAY>/mcp, bearer: ci-token, body: *ping, headers: {origin: "https://app.example"}}
  - {http: POST <GATEWAY>/mcp, bearer: ci-token, body: *ping, headers: {origin: "https://other.example"}}
  - {http: POST <GATEWAY>/mcp, body: *ping}
  - {http: GET <GATEWAY>/.well-known/oauth-protected-resource}
  - {stop: GATEWAY}
  - {read: ../home/audit.jsonl}
