# The gateway's variables, which beat the file, and the flags that beat them.
env: {UP_URL: <REMOTE>}
steps:
  - write:
      mappings/up.yaml: "tools: {get_item: {verb: update, axes: {externality: internal}}}"
      other.yaml: &config |
        mode: observe
        core: local
        upstreams: [{name: up, url: "${UP_URL}", target: {system: up, environment: production}}]
      reeflex-mcp.yaml: *config
  - {run: "", says: [mode=observe transport=stdio, "upstream 'up' connected (4 tool(s), target=up/production)"]}
  - {run: "", env: {REEFLEX_MODE: ENFORCE}, says: [mode=enforce]}
  - {run: "", env: {REEFLEX_MODE: " "}, says: [mode=observe]}
  - {run: "", env: {REEFLEX_MODE: neither}, says: [REEFLEX_MODE]}
  - {run: "", env: {REEFLEX_MCP_CONFIG: other.yaml}, says: [config=<ROOT>/project/other.yaml]}
  - {run: --config other.yaml --log-format text, env: {REEFLEX_MCP_CONFIG: absent.yaml}, says: ["[reeflex-mcp] mode="]}
  - {run: --transport stdio, env: {REEFLEX_MCP_TRANSPORT: streamable-http, REEFLEX_MCP_PORT: "0"}, says: [transport=stdio]}
  - {run: "", env: {REEFLEX_MCP_TRANSPORT: streamable-http, REEFLEX_MCP_PORT: <TAKEN_PORT>}, says: [<TAKEN_PORT>]}
  - {run: "", env: {REEFLEX_MCP_TRANSPORT: streamable-http, REEFLEX_MCP_PORT: "0", REEFLEX_MCP_HOST: 0.0.0.0}, says: [allow_anonymous]}
  - {run: "", env: {REEFLEX_CORE_URL: <STAND_IN_CORE>, REEFLEX_VERIFY_SSL: "no"}, says: [REEFLEX_VERIFY_SSL is off]}
  - {run: "", env: {REEFLEX_MCP_CORE_CONCURRENCY: "0"}, says: [REEFLEX_MCP_CORE_CONCURRENCY]}
  - {run: explain up__get_item --json, env: {REEFLEX_MCP_MAPPINGS_DIR: mappings}}

  - {run: freeze on, env: {REEFLEX_MCP_STATE_DIR: elsewhere}}
  - {run: freeze status --json, env: {REEFLEX_MCP_STATE_DIR: elsewhere}}
  - {run: freeze status --json}

  - launch: ""
    env:
      REEFLEX_MODE: enforce
      REEFLEX_CORE_URL: <STAND_IN_CORE>
      REEFLEX_CORE_TOKEN: core-token
      REEFLEX_MCP_CORE_CONCURRENCY: "1"
      REEFLEX_MCP_CALL_TIMEOUT: "0.2"
  - stall: create_item
  - {call: up__create_item, with: {}, says: [timed out after 0.2], may_differ: {/calls_run: The time can run out before the call arrives.}}
  - {received: core}
  - {stop: STDIO}
  - stall: core
  - {launch: "", env: {REEFLEX_MODE: enforce, REEFLEX_CORE_URL: <STAND_IN_CORE>, REEFLEX_MCP_TIMEOUT: "0.2"}}
  - {call: up__get_item, with: {}, says: [failing closed, "0.2"]}
  - {stop: STDIO}
  - stall: initialize
  - {run: "", env: {REEFLEX_MCP_UPSTREAM_CONNECT_TIMEOUT: "0.2"}, says: [timed out after 0.2]}
