# For mcp-server-git 2026.10.19 (12 tools).
# It works on local repositories only: it cannot push, fetch or delete a branch.
version: 1

tools:
  # git_branch only lists branches.
  git_status: &read
    verb: read
    axes: {reversibility: reversible, blast_radius: single, externality: internal}
  git_diff: *read
  git_diff_staged: *read
  git_diff_unstaged: *read
  git_log: *read
  git_show: *read
  git_branch: *read

  # Staging changes the index and no file.
  git_add:
    verb: update
    axes: {reversibility: reversible, blast_radius: by_count, externality: internal}
    magnitude: {from_arg: files}

  # Unstages everything. This is not `reset --hard`: the working files stay.
  git_reset:
    verb: update
    axes: {reversibility: recoverable, blast_radius: scoped, externality: internal}

  # Both only add to the repository, and the reflog can undo them.
  git_commit: &add
    verb: create
    axes: {reversibility: recoverable, blast_radius: single, externality: internal}
  git_create_branch: *add

  # Rewrites the working tree to match a branch. Git refuses if that would lose changes.
  git_checkout:
    verb: update
    axes: {reversibility: recoverable, blast_radius: scoped, externality: internal}
