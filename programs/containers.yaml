# Containers and Kubernetes. What runs in a container is read like any other command.
# README.md describes the format.

docker podman nerdctl:
  does: work
  flags: -D --debug -v
  values: {text: -H --host -c --context -l --log-level}
  when: [{has: -v, at_most: 0, does: read}]
  commands:
    ? &looks ps ls list images logs inspect top stats port diff history events info version search df show
    : read
    run create: &run
      operands: text container_command
      values:
        mount: -v --volume --mount
        list: --env-file
        text: -e --env -p --publish --name -w --workdir -u --user --network --net --entrypoint --platform -m --memory
          --cpus --restart -l --label -h --hostname --add-host --gpus --cap-add --cap-drop --pid --device --pull --tmpfs
          --security-opt --shm-size --link --health-cmd --ipc --ulimit --volumes-from
      when:
        - {has: --privileged --cap-add --pid=host --device --security-opt=*unconfined*, does: privilege}
        - {has: --entrypoint, lacks: --entrypoint=*sh --entrypoint=, does: unreadable}
        - {has: --entrypoint=*sh, and: -c, does: unreadable}
    exec: &exec
      does: read
      operands: text container_command
      values: {text: -e --env -w --workdir -u --user --index, list: --env-file}
      when: [{has: --privileged, does: privilege}]
    build bake: &build
      values: {text: -t --tag --build-arg --target --platform --secret -o --output, list: -f --file}
      when: [{has: --push -o=*registry* -o=*push=true* --output=*registry* --output=*push=true*, does: publishes}]
    cp: {operands: read_tree write}
    pull: share
    push: publishes
    login logout: credentials
    stop kill restart: &stop {in_production: deploys}
    rm: &remove {in_production: destroys, when: [{has: -v --volumes, does: destroys}, {has: -f --force, and: $, does: destroys}]}
    container: {commands: {*looks : read, run create: *run, exec: *exec, rm: *remove, stop kill restart: *stop}}
    image buildx builder manifest network context:
      commands: {*looks : read, build bake: *build, push: publishes, imagetools: {commands: {inspect: read, create: publishes}}}
    volume: {commands: {*looks : read, rm remove prune: destroys}}
    system: {commands: {*looks : read, reset: destroys, prune: {when: [{has: --volumes -a --all, does: destroys}]}}}
    stack service swarm node secret config: {does: deploys, commands: {*looks : read, rm: destroys}}
    compose: &compose
      does: work
      in_production: deploys
      values: {list: -f --file --env-file, text: -p --project-name --profile, folder: --project-directory}
      commands:
        *looks : read
        config: {does: read, values: {write: -o --output}}
        build: *build
        run: *run
        exec: *exec
        push publish: publishes
        down rm: {when: [{has: -v --volumes, does: destroys}]}
docker-compose podman-compose: *compose
skopeo crane oras cosign: {does: publishes, commands: {inspect ls list-tags digest manifest config verify: read}}
dive: read
minikube kind k3d colima limactl multipass vagrant:
  does: work
  commands: {status list ls get version ip: read, delete destroy: destroys}

kubectl oc k:
  does: deploys
  traits: [shared_options]
  flags: -A --all-namespaces --all --force --server-side --prune -i -t --stdin --tty
  dry_run: --dry-run=client --dry-run=server --dry-run
  values:
    text: -n --namespace --context --cluster -l --selector -o --output -c --container --field-selector --as --template
      --request-timeout --sort-by --since --tail -s --server
    list: --kubeconfig
  when: [{at_most: 0, does: read}]
  commands:
    get:
      does: read
      values: {text: --raw}
      when:
        - has: "secret secrets secret/* secrets/* *,secret* secret,* secrets,* secret.* secrets.*"
          and: -o --output --template
          lacks: -o=name -o=wide
          does: credentials
        - {has: --raw=*secrets*, does: credentials}
    describe logs top explain events version api-resources api-versions diff wait: read
    cluster-info: {does: read, values: {write_tree: --output-directory}}
    kustomize: {does: read, when: [{has: -o --output, does: work}]}
    auth: {does: privilege, commands: {can-i whoami: read}}
    config:
      does: credentials
      commands:
        current-context get-contexts get-clusters get-users: read
        view: {does: read, when: [{has: --raw --flatten, does: credentials}]}
        use-context set-context: work
    rollout: {commands: {status history: read}}
    port-forward proxy: {does: work, when: [{has: --address, does: sends_data}]}
    exec rsh: {does: read, operands: text remote_command}
    cp: {operands: source... destination, does: work}
    apply replace patch: {values: {read: -f --filename}}
    create:
      values: {read: -f --filename --from-file --from-env-file}
      when: [{has: "token", does: credentials}, {has: "*rolebinding *role", does: privilege}]
    debug certificate: privilege
    delete:
      does: destroys
      when: [{has: ns namespace namespaces ns/* namespace/* node nodes crd crds, does: destroys systemic}]
kubectx kubens: {does: work, when: [{at_most: 0, does: read}]}
stern kubetail: read
kustomize: {does: work, commands: {build version: {does: read, values: {write: -o --output}}}}
helm helmfile:
  does: deploys
  traits: [shared_options]
  dry_run: --dry-run --dry-run=client --dry-run=server
  flags: --install --debug --wait --atomic --create-namespace
  values: {text: -n --namespace --kube-context --set -e, list: -f --values --kubeconfig, line: --post-renderer, write_tree: --output-dir}
  commands:
    list ls status history show search template lint version env diff inspect: read
    # A release's values and manifest may hold its secrets.
    get: {does: work, commands: {notes metadata: read}}
    repo dependency dep: {does: work, commands: {list: read}}
    create package pull: work
    push: publishes
    plugin: {does: fetched_code, commands: {list: read}}
    uninstall delete del un destroy: destroys
argocd flux istioctl linkerd velero nomad consul skaffold kn:
  does: deploys
  traits: [groups]
  commands:
    list get status diff history logs version check analyze proxy-status describe manifests members validate plan: read
    delete uninstall purge: destroys
etcdctl:
  does: deploys
  commands:
    get: {does: read, when: [{has: "*secrets*", does: credentials}]}
    endpoint member: {commands: {list status health: read}}
    del: destroys
promtool amtool logcli: {does: deploys, traits: [groups], commands: {check test query labels show: read, add expire: deploys}}
opa conftest kube-linter kube-score polaris pluto terraform-docs infracost: work
