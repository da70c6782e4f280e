# The flags of `setup`, `import` and `doctor`, and the file that each client's name stands for.
env: {REEFLEX_CORE_URL: local, REEFLEX_MCP_ADMIN_TOKEN: admin-token}
steps:
  - write:
      ../home/.config/Claude/claude_desktop_config.json: &usual '{"mcpServers": {"wiki": {"command": "<CHILD>", "args": ["<CHILD_ADDRESS>"]}}}'
      ../home/.claude.json: *usual
      .mcp.json: *usual
      .claude/settings.json: *usual
      .cursor/mcp.json: *usual
      .vscode/mcp.json: '{"servers": {"wiki": {"command": "<CHILD>", "args": ["<CHILD_ADDRESS>"]}}}'
      ../home/.codeium/windsurf/mcp_config.json: *usual
      ../home/.cline/data/settings/cline_mcp_settings.json: *usual
      .gemini/settings.json: *usual
      .codex/config.toml: "[mcp_servers.wiki]\ncommand = \"<CHILD>\"\nargs = [\"<CHILD_ADDRESS>\"]\n"
      .zed/settings.json: '{"context_servers": {"wiki": {"command": "<CHILD>", "args": ["<CHILD_ADDRESS>"]}}}'
      odd.json: *usual
      broken.json: "{"
  - {run: doctor --json --client claude-desktop}
  - {run: doctor --json --client claude-code}
  - {run: "doctor --json --client mcp-json,claude-settings"}
  - {run: doctor --json --client cursor --client vscode}
  - {run: "doctor --json --client windsurf,cline,gemini-cli,codex-cli,zed"}
  - {run: doctor --json --path broken.json}
  - {run: doctor --path odd.json, says: ["[foreign_server]", "[gateway_missing]"]}
  - {run: setup --path broken.json -y}

  - {run: setup --all --dry-run}
  - {run: import wiki --all --dry-run --no-reload}
  - {bytes: .mcp.json}
  - {bytes: reeflex-mcp.yaml}

  - {run: setup --path odd.json --config odd.yaml --environment staging --core-url <STAND_IN_CORE> --yes}
  - {read: odd.json, may_differ: &program {/mcpServers/reeflex-mcp/command: It depends on where the program is installed.}}
  - {read: odd.yaml}
  - {bytes: odd.json.reeflex-mcp-backup}

  - {run: setup --non-interactive}
  - {read: .mcp.json, may_differ: *program}
  - {read: reeflex-mcp.yaml, may_differ: {/local_core: A new config now takes its budgets from the workstation profile.}}
  - {read: ../home/.config/Claude/claude_desktop_config.json, may_differ: *program}
  - {bytes: .cursor/mcp.json}
  - {run: import wiki --client gemini-cli --non-interactive --no-reload}
  - {run: import wiki --client zed --yes --no-reload}
  - {run: "doctor --client gemini-cli,zed"}

  - write:
      served.yaml: |
        core: local
        upstreams:
          - {name: up, url: "<REMOTE>", target: {system: up, environment: dev}}
  - {serve: --config served.yaml --transport streamable-http --port 0, as: GATEWAY}
  - {run: import wiki --path .cursor/mcp.json --config served.yaml --environment dev --core-url local --gateway-url <GATEWAY> -y}
  - {connect: <GATEWAY>/mcp}
  - {list: tools}
  - {read: served.yaml}
  - {stop: GATEWAY}
