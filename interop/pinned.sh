#!/usr/bin/env bash
# Installs pinned packages in a folder, unless it has them already. Other scripts read this file with `source`.

# install_from_pypi PINS.txt ENVIRONMENT [PIP FLAG...]
install_from_pypi() {
  local pins=$1 environment=$2
  cmp -s "$pins" "$environment/installed" && return
  python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet --no-deps --no-compile "${@:3}" -r "$pins"
  cp "$pins" "$environment/installed"
}

# install_from_npm FOLDER_OF_THE_LOCK_FILE FOLDER
install_from_npm() {
  local pins=$1 folder=$2
  cmp -s "$pins/package-lock.json" "$folder/installed" && return
  mkdir -p "$folder"
  cp "$pins"/package{,-lock}.json "$folder"
  npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error
  cp "$pins/package-lock.json" "$folder/installed"
}
