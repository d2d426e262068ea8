#!/usr/bin/env bash
# Builds the first release's monitor in build/released, so that new plans can be tried on it. The archive
# is from: git archive 5329659 CMakeLists.txt cmake kernels monitor platform runtime | xz -9
set -euo pipefail
cd "$(dirname "$0")/../.."

folder=build/released
if [[ ! -d $folder/source ]]; then
  mkdir -p $folder/source
  tar -xf tests/frozen/v1/runtime.tar.xz -C $folder/source
fi
cmake -S $folder/source -B $folder/build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-Og -w' \
  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DINGOT_HOST_TOOLS=OFF -DINGOT_VULKAN=OFF -DINGOT_INSTALL=OFF >/dev/null
cmake --build $folder/build --target ingot-monitor
