home/.codex/config.toml: |
  # My settings.
  model = "some-model"
   # built here

  [mcp_servers.reeflex-mcp]
  command = "<PROGRAM>"
  args = ["--transport", "stdio", "--config", "<ROOT>/home/.config/reeflex-mcp/codex-cli/reeflex-mcp.yaml"]
  env_vars = ["PWD"]
  startup_timeout_sec = 60
home/.codex/config.toml.reeflex-mcp-backup: |
  # My settings.
  model = "some-model"

  [mcp_servers.shop]
  command = "<CHILD>" # built here
  args = ["<CHILD_ADDRESS>"]

  [mcp_servers.docs]
  url = "<REMOTE>"
home/.codex/config.toml.reeflex-mcp-undo: '{"version":1,"edits":[{"before":"# My settings.\nmodel = \"some-model\"\n\n[mcp_servers.shop]\ncommand = \"<CHILD>\" # built here\nargs = [\"<CHILD_ADDRESS>\"]\n\n[mcp_servers.docs]\nurl = \"<REMOTE>\"\n","after":"# My settings.\nmodel = \"some-model\"\n # built here\n\n[mcp_servers.reeflex-mcp]\ncommand = \"<PROGRAM>\"\nargs = [\"--transport\", \"stdio\", \"--config\", \"<ROOT>/home/.config/reeflex-mcp/codex-cli/reeflex-mcp.yaml\"]\nenv_vars = [\"PWD\"]\nstartup_timeout_sec = 60\n"}]}'
home/.config/reeflex-mcp/codex-cli/reeflex-mcp.yaml: |
  # The servers that reeflex-mcp governs. `reeflex-mcp doctor --connect` checks this file.
  version: 1

  # `observe` records each verdict and blocks nothing. `enforce` obeys it.
  mode: observe

  # Who decides: `local` for the bundled core, or the URL of reeflex-core.
  core: local
  local_core:
    budgets:
      objects_touched: 5000

  # The record of every call. `reeflex-mcp audit report` shows what `enforce` would stop.
  audit:
    path: reeflex-mcp.audit.jsonl

  # The client puts a prefix of its own before each tool's name.
  max_tool_name: 46

  # `target.system` chooses the mapping, and `target.environment` how strict the policy is.
  upstreams:
    # Imported from <ROOT>/home/.codex/config.toml: shop
    - name: shop
      command:
        - <CHILD>
        - "<CHILD_ADDRESS>"
      cwd: "${PWD:-<ROOT>/home}"
      target:
        system: shop
        environment: production
      required: false
      call_timeout: 60
    # Imported from <ROOT>/home/.codex/config.toml: docs
    - name: docs
      url: "<REMOTE>"
      target:
        system: docs
        environment: production
      required: false
      call_timeout: 60
project/.mcp.json: |
  {
    "mcpServers": {
      "reeflex-mcp": {
        "command": "<PROGRAM>",
        "args": [
          "--transport",
          "stdio",
          "--config",
          "<ROOT>/project/reeflex-mcp.yaml"
        ],
        "env": {
          "MCP_TRACKER_TOKEN": "tracker-token"
        }
      }
    }
  }
project/.mcp.json.reeflex-mcp-backup: |
  {
    "mcpServers": {
      "notes": {"command": "<CHILD>", "args": ["<CHILD_ADDRESS>"], "env": {"COLOUR": "green"}},
      "tracker": {"type": "http", "url": "<REMOTE>", "headers": {"Authorization": "Bearer tracker-token"}}
    }
  }
project/.mcp.json.reeflex-mcp-undo: '{"version":1,"edits":[{"before":"{\n  \"mcpServers\": {\n    \"notes\": {\"command\": \"<CHILD>\", \"args\": [\"<CHILD_ADDRESS>\"], \"env\": {\"COLOUR\": \"green\"}},\n    \"tracker\": {\"type\": \"http\", \"url\": \"<REMOTE>\", \"headers\": {\"Authorization\": \"Bearer tracker-token\"}}\n  }\n}\n","after":"{\n  \"mcpServers\": {\n    \"reeflex-mcp\": {\n      \"command\": \"<PROGRAM>\",\n      \"args\": [\n        \"--transport\",\n        \"stdio\",\n        \"--config\",\n        \"<ROOT>/project/reeflex-mcp.yaml\"\n      ],\n      \"env\": {\n        \"MCP_TRACKER_TOKEN\": \"tracker-token\"\n      }\n    }\n  }\n}\n"},{"before":"{\n  \"mcpServers\": {\n    \"late\": {\"type\": \"http\", \"url\": \"<REMOTE>\"},\n    \"reeflex-mcp\": {\n      \"command\": \"<PROGRAM>\",\n      \"args\": [\n        \"--transport\",\n        \"stdio\",\n        \"--config\",\n        \"<ROOT>/project/reeflex-mcp.yaml\"\n      ],\n      \"env\": {\n        \"MCP_TRACKER_TOKEN\": \"tracker-token\"\n      }\n    }\n  }\n}\n","after":"{\n  \"mcpServers\": {\n    \"reeflex-mcp\": {\n      \"command\": \"<PROGRAM>\",\n      \"args\": [\n        \"--transport\",\n        \"stdio\",\n        \"--config\",\n        \"<ROOT>/project/reeflex-mcp.yaml\"\n      ],\n      \"env\": {\n        \"MCP_TRACKER_TOKEN\": \"tracker-token\"\n      }\n    }\n  }\n}\n"}]}'
project/.reeflex-mcp/vscode/reeflex-mcp.yaml: |
  # The servers that reeflex-mcp governs. `reeflex-mcp doctor --connect` checks this file.
  version: 1

  # `observe` records each verdict and blocks nothing. `enforce` obeys it.
  mode: observe

  # Who decides: `local` for the bundled core, or the URL of reeflex-core.
  core: local
  local_core:
    budgets:
      objects_touched: 5000

  # The record of every call. `reeflex-mcp audit report` shows what `enforce` would stop.
  audit:
    path: reeflex-mcp.audit.jsonl

  # The client puts a prefix of its own before each tool's name.
  max_tool_name: 46

  # `target.system` chooses the mapping, and `target.environment` how strict the policy is.
  upstreams:
    # Imported from <ROOT>/project/.vscode/mcp.json: files
    - name: files
      command:
        - <CHILD>
        - "<CHILD_ADDRESS>"
      cwd: <ROOT>/project
      target:
        system: files
        environment: production
      required: false
      call_timeout: 60
    # Imported from <ROOT>/project/.vscode/mcp.json: wiki
    - name: wiki
      url: "<REMOTE>"
      target:
        system: wiki
        environment: production
      required: false
      call_timeout: 60
project/.vscode/mcp.json: |
  {
    // Servers of this project.
    "servers": {
      /* the first */
      "reeflex-mcp": {
        "type": "stdio",
        "command": "<PROGRAM>",
        "args": [
          "--transport",
          "stdio",
          "--config",
          "<ROOT>/project/.reeflex-mcp/vscode/reeflex-mcp.yaml"
        ]
      },
    },
  }
project/.vscode/mcp.json.reeflex-mcp-backup: |
  {
    // Servers of this project.
    "servers": {
      "files": {"command": "<CHILD>", "args": ["<CHILD_ADDRESS>"]}, /* the first */
      "wiki": {"type": "http", "url": "<REMOTE>"},
    },
  }
project/.vscode/mcp.json.reeflex-mcp-undo: '{"version":1,"edits":[{"before":"{\n  // Servers of this project.\n  \"servers\": {\n    \"files\": {\"command\": \"<CHILD>\", \"args\": [\"<CHILD_ADDRESS>\"]}, /* the first */\n    \"wiki\": {\"type\": \"http\", \"url\": \"<REMOTE>\"},\n  },\n}\n","after":"{\n  // Servers of this project.\n  \"servers\": {\n    /* the first */\n    \"reeflex-mcp\": {\n      \"type\": \"stdio\",\n      \"command\": \"<PROGRAM>\",\n      \"args\": [\n        \"--transport\",\n        \"stdio\",\n        \"--config\",\n        \"<ROOT>/project/.reeflex-mcp/vscode/reeflex-mcp.yaml\"\n      ]\n    },\n  },\n}\n"}]}'
project/reeflex-mcp.yaml: |
  # The servers that reeflex-mcp governs. `reeflex-mcp doctor --connect` checks this file.
  version: 1

  # `observe` records each verdict and blocks nothing. `enforce` obeys it.
  mode: observe

  # Who decides: `local` for the bundled core, or the URL of reeflex-core.
  core: local
  local_core:
    budgets:
      objects_touched: 5000

  # The record of every call. `reeflex-mcp audit report` shows what `enforce` would stop.
  audit:
    path: reeflex-mcp.audit.jsonl

  # The client puts a prefix of its own before each tool's name.
  max_tool_name: 46

  # `target.system` chooses the mapping, and `target.environment` how strict the policy is.
  upstreams:
    # Imported from .mcp.json: notes
    - name: notes
      command:
        - <CHILD>
        - "<CHILD_ADDRESS>"
      env:
        COLOUR: green
      cwd: <ROOT>/project
      target:
        system: notes
        environment: production
      required: false
      call_timeout: 600
    # Imported from .mcp.json: tracker
    - name: tracker
      url: "<REMOTE>"
      auth:
        token_env: MCP_TRACKER_TOKEN
      target:
        system: tracker
        environment: production
      required: false
      call_timeout: 600
    # Imported from .mcp.json: late
    - name: late
      url: "<REMOTE>"
      target:
        system: late
        environment: production
      required: false
      call_timeout: 600
