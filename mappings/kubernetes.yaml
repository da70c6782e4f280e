# For containers/kubernetes-mcp-server 0.0.66: its config, core and helm toolsets (25 tools).
# Reads can return Secrets. Limit that with the server's own RBAC role.
version: 1

tools:
  # Lists, descriptions, logs and usage.
  configuration_contexts_list: &read
    verb: read
    axes: {reversibility: reversible, blast_radius: single, externality: internal}
  targets_list: *read
  events_list: *read
  namespaces_list: *read
  projects_list: *read
  nodes_log: *read
  nodes_stats_summary: *read
  nodes_top: *read
  pods_list: *read
  pods_list_in_namespace: *read
  pods_get: *read
  pods_log: *read
  pods_top: *read
  resources_list: *read
  resources_get: *read
  helm_list: *read

  # A read, but it returns the kubeconfig with its credentials. Consider hiding it with `tools: {deny: ...}`.
  configuration_view:
    verb: read
    axes: {reversibility: reversible, blast_radius: single, externality: internal}

  # One pod, which its controller usually replaces. Its local data is lost.
  pods_delete:
    verb: delete
    axes: {reversibility: irreversible, blast_radius: single, externality: internal}

  # A workload or a volume takes its pods or its data with it, and any kind that is not listed may too,
  # so production asks a person. A namespace, node or CRD takes everything in it, so production denies that.
  resources_delete:
    verb: delete
    axes: {reversibility: irreversible, blast_radius: broad, externality: internal}
    when:
      - {arg: kind, in: [Namespace, Node, CustomResourceDefinition], axes: {blast_radius: systemic}}
      - {arg: kind, in: [Pod, Job, Event], axes: {blast_radius: single}}

  # The manifest is free text that may hold any number of objects, RBAC included, and the old ones are not kept.
  resources_create_or_update:
    verb: update
    axes: {reversibility: irreversible, blast_radius: broad, externality: internal}

  # Scaling back undoes it, but an outage from scaling to zero cannot be undone.
  resources_scale:
    verb: update
    axes: {reversibility: recoverable, blast_radius: scoped, externality: internal}
    when:
      - {arg: scale, equals: 0, axes: {reversibility: irreversible, blast_radius: broad}}

  # Any command or any image, inside the cluster's network.
  pods_exec: &run
    verb: execute
    axes: {reversibility: irreversible, blast_radius: broad, externality: internal}
  pods_run: *run

  # A chart can create anything, and its hooks run code.
  helm_install:
    verb: create
    axes: {reversibility: irreversible, blast_radius: broad, externality: internal}

  # Removes every object of a release, and its history.
  helm_uninstall:
    verb: delete
    axes: {reversibility: irreversible, blast_radius: broad, externality: internal}
