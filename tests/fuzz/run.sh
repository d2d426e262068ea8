#!/usr/bin/env bash
# usage: run.sh LIMIT [TARGET...]
# Runs each fuzzer up to a limit of libFuzzer's, such as -max_total_time=600 or -runs=5000, as many at
# once as there are cores. The inputs that they grow stay in build/fuzz, and so does any that fails.
set -euo pipefail
cd "$(dirname "$0")/../.."
limit=$1
shift
(($#)) || set -- onnx tflite plan plan-32 monitor npy csv

plant() {
  local seeds=build/fuzz/${1%-32} python=(build/venv/python/bin/python -B -W ignore)
  mkdir -p "$seeds"
  case $1 in
    plan*) python3 -B tests/frozen/plans.py split "$seeds" && cp tests/frozen/v*/*.plan "$seeds" ;;
    onnx) "${python[@]}" tests/fuzz/onnx_seeds.py "$seeds" ;;
    tflite) "${python[@]}" tests/peers/tflite_seeds.py "$seeds" && cp examples/*/*.tflite "$seeds" ;;
    npy) cp --parents examples/*/data/0/*.npy "$seeds" ;;
  esac
  for kept in tests/fuzz/{seeds,findings}/"${1%-32}"; do [[ ! -d $kept ]] || cp "$kept"/* "$seeds"; done
}

fuzz() {
  local limit=$1 name=${2%-32} log=build/fuzz/$2.log timeout=60
  # Instrumented, the memory planner's search is fifty times as slow. A plan that keeps to its limit on
  # work takes milliseconds.
  [[ $name != plan ]] || timeout=4
  if INGOT_FUZZ=$name "build/sanitize${2#"$name"}/bin/fuzz" "build/fuzz/$name" "$limit" -seed=1 \
    -max_len=16000 -len_control=100 -timeout="$timeout" -malloc_limit_mb=512 -rss_limit_mb=3000 \
    -artifact_prefix="build/fuzz/$2-" >"$log" 2>&1; then
    echo "$2: $(grep DONE "$log")"
  else
    tail -n 60 "$log" && return 1
  fi
}

for target; do plant "$target"; done
export -f fuzz
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "$@" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz "$@"' fuzz "$limit"
