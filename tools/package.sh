#!/usr/bin/env bash
# package.sh BUILD OUT: makes a .deb and a tarball in OUT from the host's build.
set -euo pipefail
build=$(realpath "$1") out=$(realpath -m "$2")
version=$("$build/bin/ingot" --version | sed -n '1s/^ingot //p')
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022
mkdir -p "$out" "$stage/debian" "$stage/deb/DEBIAN"
cd "$stage"

# The monitors stay as they are, since `ingot flash` reads their symbols.
install_into() {
  local component
  for component in "${@:2}"; do
    cmake --install "$build" --prefix "$1" --component "$component" --strip >/dev/null
  done
}

name=ingot-$version-linux-$(uname -m)
install_into "$stage/$name" runtime tools bundle
tar --sort=name --owner=0 --group=0 -czf "$out/$name.tar.gz" "$name"

install_into "$stage/deb/usr" runtime tools
touch debian/control # dpkg-shlibdeps expects a source package.
depends=$(dpkg-shlibdeps -O deb/usr/bin/* 2>/dev/null)
cat >deb/DEBIAN/control <<CONTROL
Package: ingot
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The Ingot project
Section: devel
Priority: optional
Installed-Size: $(du -sk deb/usr | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: qemu-system-arm, qemu-user, libstdc++6-arm64-cross, libstdc++6-armhf-cross
Suggests: gcc-arm-none-eabi, libstdc++-arm-none-eabi-newlib, libvulkan1
Description: inference runtime for embedded and edge devices
 A compiler from ONNX and TFLite models to plans, the runtime that executes
 them with no heap, and the monitors for emulated and real boards.
CONTROL
dpkg-deb --root-owner-group -Zgzip --build deb "$out"
