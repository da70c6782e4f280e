project/reeflex-mcp.lock: |
  # Written by `reeflex-mcp pin`. A tool that differs from its digest here is withheld.
  version: 1
  upstreams:
    up:
      get_item:
        sha256: 8995a551faf6866f4bace04bdcadcc187e61f8891574d3f3f96fbd2159d1f281
        parts:
          annotations: 8803fb4b
          description: dc6b77ca
          inputSchema: '96111275'
          title: 83cc175e
      get_note:
        sha256: f9f2ce6f164fb8c4278ad407aaf399e76e891b9044dc30e21d05a01247007acf
        parts:
          description: cde0b73c
          inputSchema: a2c79926
      get_old:
        sha256: b4d577ec9a6e59d0e73d25b6fa4ddfb8470203a9662e915ceb55fa603ca8f517
        parts:
          inputSchema: a2c79926
project/reeflex-mcp.yaml: |
  mode: enforce
  core: local
  upstreams:
    - {name: up, url: "${UP_URL}", target: {system: up, environment: production}}
    - {name: free, url: "${UP_URL}", target: {system: free, environment: production}}
