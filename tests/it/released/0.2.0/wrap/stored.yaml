home/.config/reeflex-mcp/mappings/shop.yaml: |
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
