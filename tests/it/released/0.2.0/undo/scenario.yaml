# The release's `setup` moved the servers of a JSON, a JSONC and a TOML client, and its `import` one more.
env: {REEFLEX_CORE_URL: local}
before_the_upgrade:
  - write:
      .mcp.json: |
        {
          "mcpServers": {
            "notes": {"command": "<CHILD>", "args": ["<CHILD_ADDRESS>"], "env": {"COLOUR": "green"}},
            "tracker": {"type": "http", "url": "<REMOTE>", "headers": {"Authorization": "Bearer tracker-token"}}
          }
        }
      .vscode/mcp.json: |
        {
          // Servers of this project.
          "servers": {
            "files": {"command": "<CHILD>", "args": ["<CHILD_ADDRESS>"]}, /* the first */
            "wiki": {"type": "http", "url": "<REMOTE>"},
          },
        }
      ../home/.codex/config.toml: |
        # My settings.
        model = "some-model"

        [mcp_servers.shop]
        command = "<CHILD>" # built here
        args = ["<CHILD_ADDRESS>"]

        [mcp_servers.docs]
        url = "<REMOTE>"
  - {run: setup --client mcp-json --client vscode --client codex-cli --non-interactive}
  - edit: {file: .mcp.json, from: '"mcpServers": {', to: "\"mcpServers\": {\n    \"late\": {\"type\": \"http\", \"url\": \"<REMOTE>\"},"}
  - {run: import late --client mcp-json --non-interactive --no-reload}
steps:
  - {run: doctor --all --connect --json}
  - {run: setup --all --non-interactive}
  - {bytes: .mcp.json}
  - {bytes: .vscode/mcp.json}
  - {bytes: ../home/.codex/config.toml}
  - {bytes: reeflex-mcp.yaml}

  - {launch: --transport stdio --config <ROOT>/project/reeflex-mcp.yaml, env: {MCP_TRACKER_TOKEN: tracker-token, REEFLEX_MODE: enforce}}
  - {list: tools}
  - {call: notes__get_item, with: {}}
  - {received: child}
  - {call: tracker__get_item, with: {}}
  - {received: remote}
  - {stop: STDIO}
  - {run: audit report --json}

  - edit: {file: .vscode/mcp.json, from: // Servers of this project., to: // Edited since.}
  - {run: restore --client vscode}
  - {bytes: .vscode/mcp.json}
  - {run: restore --path ../home/.codex/config.toml}
  - {bytes: ../home/.codex/config.toml}
  - {run: restore --all}
  - {bytes: .mcp.json}
  - {run: doctor --json}
  - {run: setup --all --non-interactive}
  - {run: doctor}
