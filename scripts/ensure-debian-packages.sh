#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing. Arguments that start with -- are for apt-get.
set -euo pipefail

flags=()
missing=()
for argument in "$@"; do
  if [[ $argument == --* ]]; then
    flags+=("$argument")
  elif [[ $(dpkg-query -W -f '${db:Status-Status}' "$argument" 2>/dev/null) != installed ]]; then
    missing+=("$argument")
  fi
done
((${#missing[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
((EUID == 0)) || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${flags[@]}" "${missing[@]}"
