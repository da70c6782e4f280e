# `wrap`, with the mapping that the release drafted for it.
env: {INHERITED: "yes", REEFLEX_CORE_URL: <STAND_IN_CORE>}
before_the_upgrade:
  - {run: mappings init shop -- <CHILD> <CHILD_ADDRESS>, says: [shop.yaml]}
steps:
  - {run: wrap -- <CHILD> <CHILD_ADDRESS>, says: [mode=observe, /production]}
  - {launch: wrap --system shop --environment Staging --mode ENFORCE --transport stdio --log-format text -- <CHILD> <CHILD_ADDRESS>}
  - {list: tools}
  - {call: delete_items, with: {ids: [1, 2]}}
  - {received: core}
  - {received: child}
  - {stop: STDIO}
  - serve: wrap --system shop --mode enforce --transport streamable-http --host 127.0.0.1 --port 0 --log-format json <CHILD> <CHILD_ADDRESS>
    as: GATEWAY
    env: {REEFLEX_CORE_URL: ""}
  - {connect: <GATEWAY>/mcp}
  - {call: get_item, with: {}}
  - {call: frobnicate, with: {}}
  - {stop: GATEWAY}
