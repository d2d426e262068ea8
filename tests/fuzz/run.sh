#!/usr/bin/env bash
# usage: run.sh SECONDS [TARGET...]
# Runs each fuzzer for that long, as many at once as there are cores. The inputs that they grow stay
# in build/fuzz, and so does any that fails.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=$1
shift
(($#)) || set -- plan plan-32 monitor onnx tflite npy csv

plant() {
  local seeds=build/fuzz/${1%-32}
  mkdir -p "$seeds"
  case $1 in
    plan*) python3 -B tests/frozen/plans.py split "$seeds" && cp tests/frozen/v*/*.plan "$seeds" ;;
    onnx) find /usr/share/libonnx-testdata examples -name '*.onnx' -size -20k -printf '%i %p\n' |
      while read -r name path; do cp "$path" "$seeds/$name"; done ;;
    tflite) cp examples/*/*.tflite "$seeds" ;;
    npy) cp --parents examples/*/data/0/*.npy "$seeds" ;;
  esac
  for kept in tests/fuzz/{seeds,findings}/"${1%-32}"; do [[ ! -d $kept ]] || cp "$kept"/* "$seeds"; done
}

fuzz() {
  local seconds=$1 name=${2%-32} log=build/fuzz/$2.log
  if INGOT_FUZZ=$name "build/sanitize${2#"$name"}/bin/fuzz" "build/fuzz/$name" -seed=1 -max_len=16000 \
    -max_total_time="$seconds" -timeout=20 -malloc_limit_mb=512 -rss_limit_mb=3000 \
    -artifact_prefix="build/fuzz/$2-" >"$log" 2>&1; then
    echo "$2: $(grep DONE "$log")"
  else
    tail -n 60 "$log" && return 1
  fi
}

for target; do plant "$target"; done
export -f fuzz
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "$@" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz "$@"' fuzz "$seconds"
