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
