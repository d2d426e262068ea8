"""Builds the libraries that the command links, as static archives for one system.

A Debian build links Debian's own builds of them. Taking their source from Debian too gives a
portable command the same versions and the same security fixes.
"""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sources import label_of, source_of
from systems import JOBS, System, run

FLAGS = "-Os -DNDEBUG -DFLAC__NO_DLL -fPIC -fvisibility=hidden -w"

# These are only headers, so every system uses the ones that Debian has installed.
HEADERS = {
    "libasio-dev": ["asio", "asio.hpp"],
    "libcli11-dev": ["CLI"],
    "libflatbuffers-dev": [],
    "libstb-dev": ["stb"],
    "libutfcpp-dev": ["utf8cpp"],
    "libvulkan-volk-dev": [],
    "nlohmann-json3-dev": ["nlohmann"],
}


@dataclass(frozen=True)
class Build:
    """One library's build for one system."""

    system: System
    package: str
    folder: Path

    @property
    def source(self) -> Path:
        return source_of(self.package)

    def cmake(self, options: str, *targets: str) -> None:
        """Builds `targets`, or with none builds and installs everything."""
        settings = [
            *options.split(),
            "BUILD_SHARED_LIBS=OFF",
            "BUILD_TESTING=OFF",
            "CMAKE_BUILD_TYPE=MinSizeRel",
            f"CMAKE_C_FLAGS_MINSIZEREL={FLAGS}",
            f"CMAKE_CXX_FLAGS_MINSIZEREL={FLAGS}",
            f"CMAKE_INSTALL_PREFIX={self.system.prefix}",
            "CMAKE_INSTALL_LIBDIR=lib",
            f"CMAKE_PROJECT_INCLUDE={Path(__file__).with_name('precompile.cmake')}",
            f"CMAKE_TOOLCHAIN_FILE={self.system.toolchain_file}",
        ]
        definitions = [f"-D{setting}" for setting in settings]
        folders = "-S", self.source, "-B", self.folder
        only_ours = f"{self.system.prefix}/lib/pkgconfig"
        run("cmake", "--fresh", "-GNinja", *folders, *definitions, PKG_CONFIG_LIBDIR=only_ours)
        run("cmake", "--build", self.folder, "-j", JOBS, "--target", *(targets or ["install"]))

    def configure(self, script: str, options: str) -> None:
        tools = {"CC": "cc", "AR": "ar", "RANLIB": "ranlib"}
        paths = {name: str(self.system.tool(tool)) for name, tool in tools.items()}
        words = [f"--prefix={self.system.prefix}", *options.split()]
        run(self.source / script, *words, cwd=self.folder, CFLAGS=FLAGS, **paths)

    def make(self, *targets: str) -> None:
        run("make", "-j", JOBS, *targets, cwd=self.folder)

    def autoconf(self, options: str, *targets: str) -> None:
        static = "--disable-shared --disable-maintainer-mode --disable-dependency-tracking"
        self.configure("configure", f"--host={self.system.gnu_triple} {static} {options}")
        self.make(*targets)

    def compile(self, name: str, *sources: Path, options: str = "") -> None:
        """Makes the archive `name` from a few sources that need no configuration."""
        include = f"-I{self.system.prefix}/include"
        for source in sources:
            compiler = self.system.tool("cc" if source.suffix == ".c" else "c++")
            flags = [*FLAGS.split(), *options.split(), include]
            run(compiler, *flags, "-c", source, "-o", self.folder / f"{source.stem}.o")
        archive = self.system.prefix / f"lib/lib{name}.a"
        run(self.system.tool("ar"), "rcs", archive, *sorted(self.folder.glob("*.o")))

    def keep_archives(self, pattern: str) -> None:
        for archive in self.folder.glob(pattern):
            shutil.copy(archive, self.system.prefix / "lib")

    def keep_headers(self, name: str, *folders: Path) -> None:
        for folder in folders:
            for header in folder.rglob("*"):
                if header.suffix in (".h", ".hpp", ".inc"):
                    kept = self.system.prefix / "include" / name / header.relative_to(folder)
                    kept.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(header, kept)


def fmt(build: Build) -> None:
    build.keep_headers("fmt", build.source / "include/fmt")
    build.compile("fmt", build.source / "src/format.cc", options="-std=c++20 -O2")


def protobuf(build: Build) -> None:
    build.cmake("protobuf_BUILD_TESTS=OFF protobuf_WITH_ZLIB=OFF", "libprotobuf-lite")
    build.keep_archives("libprotobuf-lite.a")
    build.keep_headers("google", build.source / "src/google")


def onnx(build: Build) -> None:
    """Compiles only ONNX's messages, from the schema that Debian installs."""
    run("protoc", "-I/usr/include", f"--cpp_out=lite:{build.folder}", "onnx/onnx.proto")
    shutil.copy("/usr/include/onnx/onnx_pb.h", build.folder / "onnx")
    build.keep_headers("onnx", build.folder / "onnx")
    build.compile("onnx_proto", build.folder / "onnx/onnx.pb.cc")


def spirv_tools(build: Build) -> None:
    options = "SPIRV-Headers_SOURCE_DIR={} SPIRV_SKIP_EXECUTABLES=ON SPIRV_WERROR=OFF"
    headers = build.folder / "headers"
    shutil.copytree("/usr/include/spirv", headers / "include/spirv", dirs_exist_ok=True)
    build.cmake(options.format(headers), "SPIRV-Tools-opt")
    build.keep_archives("source/**/*.a")
    build.keep_headers("spirv-tools", build.source / "include/spirv-tools")


def libuv(build: Build) -> None:
    build.cmake("LIBUV_BUILD_TESTS=OFF", "uv_a")
    build.keep_archives("libuv_a.a")
    build.keep_headers(".", build.source / "include")


def openssl(build: Build) -> None:
    """Keeps what reads, makes and uses keys, and the ciphers that protect them."""
    unused = """aria asm async autoload-config bf blake2 camellia cast cmac cmp cms comp ct dgram
        dh dso ec2m engine idea legacy md4 mdc2 module ocb ocsp rc2 rc4 rfc3779 rmd160 seed shared
        siphash siv sm2 sm3 sm4 sock srp tests ts whirlpool"""
    options = " ".join(f"no-{name}" for name in unused.split())
    build.configure("Configure", f"{build.system.openssl_target} {options}")
    build.make("build_generated")
    build.make("libcrypto.a")
    build.keep_archives("libcrypto.a")
    build.keep_headers("openssl", *(at / "include/openssl" for at in (build.source, build.folder)))


def zlib(build: Build) -> None:
    build.keep_headers(".", build.source)
    names = "adler32", "crc32", "inffast", "inflate", "inftrees", "zutil"
    # Without this, zlib takes today's macOS for the classic one, which had no fdopen.
    options = "-Dfdopen=fdopen"
    build.compile("z", *(build.source / f"{name}.c" for name in names), options=options)


def minizip(build: Build) -> None:
    build.keep_headers("minizip", build.source)
    # On macOS the ordinary functions have 64-bit offsets, and there are no others.
    options = "-DUSE_FILE32API" if build.system.cmake_name == "Darwin" else ""
    build.compile("minizip", build.source / "ioapi.c", build.source / "unzip.c", options=options)


def by_cmake(options: str) -> Callable[[Build], None]:
    return lambda build: build.cmake(options)


def by_autoconf(options: str, *targets: str) -> Callable[[Build], None]:
    return lambda build: build.autoconf(options, *targets)


# Each library is listed under a Debian package that holds it, and after those that it needs.
RECIPES: dict[str, Callable[[Build], None]] = {
    "libfmt-dev": fmt,
    "libprotobuf-dev": protobuf,
    "libonnx-dev": onnx,
    "libuv1-dev": libuv,
    "zlib1g-dev": zlib,
    "libminizip-dev": minizip,
    "libsamplerate0-dev": by_cmake("LIBSAMPLERATE_EXAMPLES=OFF"),
    "libogg0": by_cmake("INSTALL_DOCS=OFF"),
    "libvorbis0a": by_cmake(""),
    "libflac12": by_cmake(
        "BUILD_CXXLIBS=OFF BUILD_PROGRAMS=OFF BUILD_EXAMPLES=OFF BUILD_DOCS=OFF "
        "INSTALL_MANPAGES=OFF WITH_ASM=OFF WITH_FORTIFY_SOURCE=OFF WITH_STACK_PROTECTOR=OFF"
    ),
    "libopus0": by_autoconf(
        "--disable-asm --disable-intrinsics --disable-rtcd --disable-doc --disable-extra-programs",
        "install",
    ),
    "libmpg123-0": by_autoconf(
        "--with-cpu=generic_fpu --with-audio=dummy --disable-modules",
        "install-libLTLIBRARIES",
        "install-nodist_includeHEADERS",
        "install-includeHEADERS",
    ),
    "libmp3lame0": by_autoconf("--disable-frontend --disable-decoder", "install"),
    "libsndfile1-dev": by_cmake(
        "BUILD_PROGRAMS=OFF BUILD_EXAMPLES=OFF ENABLE_CPACK=OFF INSTALL_MANPAGES=OFF"
    ),
    "libssl-dev": openssl,
    "spirv-tools": spirv_tools,
}


def build_libraries(system: System) -> None:
    """Fills `system.prefix`. A library is built again only when Debian's version of it changes."""
    for name in "include", "lib":
        (system.prefix / name).mkdir(parents=True, exist_ok=True)
    for name in (name for names in HEADERS.values() for name in names):
        if not (link := system.prefix / "include" / name).exists():
            link.symlink_to(Path("/usr/include", name))
    for package, recipe in RECIPES.items():
        folder = system.folder / "libraries" / label_of(package)
        if (folder / "built").exists():
            continue
        print(f"building {folder.name} for {system.name}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        recipe(Build(system, package, folder))
        (folder / "built").touch()
