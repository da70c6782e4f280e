# What need not match the recordings. All else must be there today, with the same value.

# In every text, each pattern is replaced before the comparison.
replaced:
  'ed25519:[0-9a-f]{128}': <signature>
  '\b[0-9a-f]{32}\b': <id>
  '\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z': <exact time>
  '\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ': <time>
  # A refusal promises its opening words and its rule.
  '(?s)^(reeflex-mcp: upstream call timed out after) .*': $1 …
  '(?s)^(reeflex-mcp: [^:]*? --) .*(\[rule=[^\]]*\]).*': $1 … $2 …
  '(?s)^(reeflex-mcp: [^\[]*?(?: --|:)) [^…].*': $1 …

# Of the values at these paths, only the type counts. A pattern matches the end of a path.
type_only:
  # Worded for people.
  - message|hint|why|detail|fix|next_step|held_because|warnings/\d+
  - (upstreams|failed)/\d+/error
  - body/(reason|note|problems/\d+)
  # Different in each run.
  - pid|core_us|upstream_us|retry_after_ms|process|envelope_hash|json/by|reeflex_mcp_calls_in_flight
  - .*_(sum|bucket)(\{.*\})?
  # The program's own version.
  - server/version
  # Audit records now have version 2, and new kinds of record stand between the old.
  - records/\d+/(version|seq)

# Lists that may gain items.
may_grow:
  - values|checks|warnings|notes|records
