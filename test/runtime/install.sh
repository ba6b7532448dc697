#!/usr/bin/env bash
# Installs Node 24 and AWS's runtime client in .cache/runtime, unless they are there. The build takes a few minutes.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ $(uname) != Linux ]]; then
  echo "AWS's runtime client builds only on Linux, and this is $(uname). Use a Linux container." >&2
  exit 1
fi

folder=$PWD/.cache/runtime
packages=(aws-lambda-ric@4.0.2 "node24@npm:node-linux-$(node -p process.arch)@24.24.0")
# Written last, so that an install which was cut short is done again.
receipt=$folder/installed
[[ -f $receipt && $(<"$receipt") == "${packages[*]}" ]] && exit 0

echo "Building AWS's runtime client in $folder. This happens once." >&2
rm -rf "$folder"
mkdir -p "$folder"
echo '{"private":true}' >"$folder/package.json"
npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error "${packages[@]}"

missing=()
for tool in cmake:cmake make:make g++:cxx-compiler xz:xz python3:python; do
  "${tool%:*}" --version >/dev/null 2>&1 || missing+=("${tool#*:}")
done
with_tools=()
if ((${#missing[@]})); then
  if ! command -v micromamba >/dev/null; then
    echo "The build lacks ${missing[*]}. Install that, or install micromamba and this script will fetch it." >&2
    exit 1
  fi
  micromamba create -qy --override-channels -c conda-forge -p "$folder/tools" "${missing[@]}"
  # The client's optional use of libbfd does not compile against this one, and the tools' libstdc++ is gone at run time.
  rm -f "$folder/tools/lib/libbfd.a"
  export LDFLAGS=-static-libstdc++
  with_tools=(micromamba run -p "$folder/tools")
fi

# With Node's headers at hand, node-gyp downloads nothing.
export npm_config_nodedir=$folder/node_modules/node24 npm_config_update_notifier=false
cd "$folder/node_modules/aws-lambda-ric"
if ! "${with_tools[@]}" sh -c 'sh scripts/preinstall.sh && sh scripts/postinstall.sh' >"$folder/build.log" 2>&1; then
  tail -n 40 "$folder/build.log" >&2
  echo "The build failed. All of its output is in $folder/build.log." >&2
  exit 1
fi
rm -rf "$folder/tools"
echo "${packages[*]}" >"$receipt"
