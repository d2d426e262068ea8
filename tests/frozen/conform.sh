#!/usr/bin/env bash
# Checks that each schema is an extension of every version of it that was released.
set -euo pipefail
cd "$(dirname "$0")"

for released in v*/schemas; do
  while read -r schema; do
    echo "$released: $schema"
    # A schema may have moved to another folder since.
    current=$(find ../../format ../../kernels -name "${schema##*/}")
    flatc --conform "$released/$schema" --conform-includes "$released" -I ../.. "$current"
  done < <(find "$released" -name '*.fbs' -printf '%P\n')
done
