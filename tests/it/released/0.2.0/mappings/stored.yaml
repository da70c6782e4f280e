project/mappings/filesystem.yaml: |
  # A draft from `reeflex-mcp mappings init`. Each entry states how the tool is classed today.
  # Check every one against what the tool really does, starting with those marked REVIEW.
  # Lines that start with `says:` are the server's own words, and prove nothing.
  #
  #   verb           read, create, update, delete, execute, transact or emit
  #   reversibility  reversible, recoverable or irreversible
  #   blast_radius   single, scoped, broad, systemic, or by_count (the length of a list)
  #   externality    internal, outbound or physical
  #
  # In production, irreversible and broad is held for a person; irreversible and systemic is denied.

  # For @modelcontextprotocol/server-filesystem 2026.8.31 (14 tools).
  # The server cannot delete, so the line runs between reading and overwriting.
  version: 1

  # Only read_multiple_files takes `paths`. Each file counts against the session's budget.
  magnitude: {from_arg: paths}

  tools:
    # Reads of one file or one folder. read_file is the older name of read_text_file.
    read_file: &read
      verb: read
      axes: {reversibility: reversible, blast_radius: single, externality: internal}
    read_text_file: *read
    read_media_file: *read
    list_directory: *read
    list_directory_with_sizes: *read
    get_file_info: *read
    list_allowed_directories: *read

    # Reads of many files, or of a whole tree.
    read_multiple_files: &read_many
      verb: read
      axes: {reversibility: reversible, blast_radius: scoped, externality: internal}
    directory_tree: *read_many
    search_files: *read_many

    # Replaces an existing file without asking, and keeps no copy.
    write_file:
      verb: create
      axes: {reversibility: irreversible, blast_radius: single, externality: internal}

    # The old text, or the old place, is not kept.
    edit_file: &change
      verb: update
      axes: {reversibility: irreversible, blast_radius: single, externality: internal}
    move_file: *change

    # Harmless if the folder exists, and easy to undo by hand.
    create_directory:
      verb: create
      axes: {reversibility: recoverable, blast_radius: single, externality: internal}

    # heuristic:read: its name says that it reads, and names no change
    get_item:
      verb: read
      axes: {reversibility: reversible, blast_radius: single, externality: internal}

    # heuristic:create: its name says that it creates or sends
    create_item:
      verb: create
      axes: {reversibility: recoverable, blast_radius: single, externality: outbound}

    # heuristic:delete: its name says that it deletes
    delete_items:
      verb: delete
      axes: {reversibility: irreversible, blast_radius: by_count, externality: internal}

    # REVIEW: its name does not say that it only reads, creates or deletes
    frobnicate:
      verb: execute
      axes: {reversibility: irreversible, blast_radius: systemic, externality: outbound}
project/mappings/up.yaml: |
  # A draft from `reeflex-mcp mappings init`. Each entry states how the tool is classed today.
  # Check every one against what the tool really does, starting with those marked REVIEW.
  # Lines that start with `says:` are the server's own words, and prove nothing.
  #
  #   verb           read, create, update, delete, execute, transact or emit
  #   reversibility  reversible, recoverable or irreversible
  #   blast_radius   single, scoped, broad, systemic, or by_count (the length of a list)
  #   externality    internal, outbound or physical
  #
  # In production, irreversible and broad is held for a person; irreversible and systemic is denied.

  version: 1

  tools:
    # heuristic:read: its name says that it reads, and names no change
    get_item:
      verb: read
      axes: {reversibility: reversible, blast_radius: single, externality: internal}

    # heuristic:create: its name says that it creates or sends
    create_item:
      verb: create
      axes: {reversibility: recoverable, blast_radius: single, externality: outbound}

    # heuristic:delete: its name says that it deletes
    delete_items:
      verb: delete
      axes: {reversibility: irreversible, blast_radius: by_count, externality: internal}

    # REVIEW: its name does not say that it only reads, creates or deletes
    frobnicate:
      verb: execute
      axes: {reversibility: irreversible, blast_radius: systemic, externality: outbound}

    # heuristic:read: its name says that it reads, and names no change
    read_text_file:
      verb: read
      axes: {reversibility: reversible, blast_radius: single, externality: internal}

    # REVIEW: its name does not say that it only reads, creates or deletes
    write_file:
      verb: execute
      axes: {reversibility: irreversible, blast_radius: systemic, externality: outbound}
project/reeflex-mcp.yaml: |
  mode: enforce
  core: local
  agent: {id: "agent:released", session_id: released}
  upstreams:
    - {name: up, url: "${UP_URL}", target: {system: up, environment: production}}
    - {name: fs, url: "${UP_URL}", target: {system: filesystem, environment: production}}

  # Your own mappings, each named <target.system>.yaml.
  mappings_dir: mappings
