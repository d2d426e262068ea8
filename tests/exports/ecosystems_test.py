"""Tries each package of `ingot export --for` with as much of its real tooling as installs offline.

There is no SDK. The CMake functions of Zephyr and ESP-IDF, and the Arduino core, are stand-ins.
"""

import os
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

import kconfiglib
import yaml
from toolchains_test import export, run

TOOLS = Path(sys.executable).parent
ZEPHYR = """
enable_language(C CXX)
set(CMAKE_CXX_STANDARD 20)
add_executable(app)
macro(zephyr_include_directories folder)
  include_directories(${folder})
  target_include_directories(app PRIVATE ${folder})
endmacro()
macro(zephyr_library_named name)
  set(library ${name})
  add_library(${name} STATIC)
  target_link_libraries(app ${name})
endmacro()
macro(zephyr_library_sources)
  target_sources(${library} PRIVATE ${ARGN})
endmacro()
set(CONFIG_DIGITS_MODEL y)
add_subdirectory(${EXTRA_ZEPHYR_MODULES}/zephyr module)
"""
ESP_IDF = """
macro(idf_component_register)
  cmake_parse_arguments(own "" "" "SRCS;INCLUDE_DIRS" ${ARGN})
  target_sources(app PRIVATE ${own_SRCS})
  target_include_directories(app PRIVATE . ${own_INCLUDE_DIRS})
  set(COMPONENT_LIB app)
endmacro()
macro(project name)
  _project(${name} C CXX)
  file(WRITE ${CMAKE_BINARY_DIR}/start.c "void app_main(void); int main(void) { app_main(); }")
  add_executable(app ${CMAKE_BINARY_DIR}/start.c)
  add_subdirectory(${EXTRA_COMPONENT_DIRS} component)
  add_subdirectory(main)
endmacro()
"""
ARDUINO_CORE = {
    "boards.txt": "b.name=Board\nb.build.core=c\nb.build.mcu=cortex-m4\nb.build.board=B\n",
    "platform.txt": """name=Test
version=1.0.0
cxx=arm-none-eabi-g++ -mcpu={build.mcu} -Os -fno-exceptions -fno-rtti -ffunction-sections
recipe.cpp.o.pattern={cxx} -std=gnu++20 -c {includes} "{source_file}" -o "{object_file}"
recipe.preproc.macros={cxx} -std=gnu++20 -w -xc++ -E -CC {includes} "{source_file}" -o "{preprocessed_file_path}"
recipe.ar.pattern=arm-none-eabi-ar rcs "{archive_file_path}" "{object_file}"
recipe.c.combine.pattern={cxx} --specs=nosys.specs -Wl,--gc-sections {object_files} "{build.path}/{archive_file}" -o "{build.path}/sketch.elf"
""",  # noqa: E501
    "cores/c/Arduino.h": """#pragma once
struct Port {
  void begin(long) {}
  void println(const char* text) { last = text; }
  operator bool() { return true; }
  const char* volatile last;
};
extern Port Serial;
void setup();
void loop();
""",
    "cores/c/main.cpp": '#include "Arduino.h"\nPort Serial;\nint main() { setup(); loop(); }\n',
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


class Ecosystems(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.package = self.folder / "libraries/digits"
        self.environment = os.environ | {"HOME": str(self.folder)}

    def build_example(self, example, **variables):
        build = self.folder / "build"
        run("cmake", "-S", self.package / example, "-B", build, env=self.environment | variables)
        run("cmake", "--build", build)
        self.assertEqual(run(build / "app"), "digits: success\n")

    def names_in_archive(self, pattern):
        with tarfile.open(next(self.folder.rglob(pattern))) as archive:
            return {name.removeprefix("./") for name in archive.getnames()}

    def test_zephyr(self):
        export("digits", "cortex-m4", self.package, "--for=zephyr")
        module = yaml.safe_load((self.package / "zephyr/module.yml").read_text())
        options = "CPP", "STD_CPP20", "REQUIRES_FULL_LIBCPP", "FPU"
        text = "".join(f'config {name}\n\tbool "{name}"\n' for name in options)
        text += 'config MAIN_STACK_SIZE\n\tint "Stack"\n'
        text += f'source "{self.package / module["build"]["kconfig"]}"\n'
        write(self.folder, {"Kconfig": text, "zephyr/ZephyrConfig.cmake": ZEPHYR})
        config = kconfiglib.Kconfig(self.folder / "Kconfig")
        config.load_config(self.package / "sample/prj.conf")
        self.assertEqual(config.missing_syms, [])
        self.assertEqual(config.syms["DIGITS_MODEL"].str_value, "y")
        self.assertEqual(config.syms["REQUIRES_FULL_LIBCPP"].str_value, "y")
        self.build_example("sample", ZEPHYR_BASE=str(self.folder / "zephyr"))

    def test_esp_idf(self):
        export("digits", "cortex-m3", self.package, "--for=esp-idf")
        pack = TOOLS / "compote", "component", "pack", "--name", "digits"
        run(*pack, cwd=self.package, env=self.environment)
        wanted = {"idf_component.yml", "CMakeLists.txt", "src/digits.cpp", "src/digits.h"}
        self.assertLessEqual(wanted, self.names_in_archive("digits_1.0.0.tgz"))
        write(self.folder, {"idf/tools/cmake/project.cmake": ESP_IDF})
        self.build_example("examples/run", IDF_PATH=str(self.folder / "idf"))

    def test_arduino(self):
        export("digits", "cortex-m4", self.package, "--for=arduino", "--direct")
        write(self.folder / "hardware/test/arm", ARDUINO_CORE)
        (self.folder / "build").mkdir()
        run(
            *("arduino-builder", "-compile", "-fqbn=test:arm:b", "-tools=/usr/bin"),
            *(f"-hardware={self.folder}/hardware", "-hardware=/usr/share/arduino-builder"),
            *(f"-libraries={self.folder}/libraries", f"-build-path={self.folder}/build"),
            self.package / "examples/Run/Run.ino",
        )
        self.assertIn("digits_run", run("arm-none-eabi-nm", self.folder / "build/sketch.elf"))

    def test_a_precompiled_arduino_library_serves_an_old_compiler(self):
        export("digits", "cortex-m0", self.package, "--for=arduino", "--library")
        self.assertIn("precompiled=full", (self.package / "library.properties").read_text())
        write(self.folder, ARDUINO_CORE)
        run(
            *("arm-none-eabi-g++", "-std=gnu++11", "-mcpu=cortex-m0plus", "--specs=nosys.specs"),
            *(f"-I{self.package}/src", f"-L{self.package}/src/cortex-m0plus", "-Wl,--gc-sections"),
            *("main.cpp", "-xc++", "-include", "Arduino.h", self.package / "examples/Run/Run.ino"),
            "-ldigits",
            cwd=self.folder / "cores/c",
        )

    def test_platformio(self):
        export("digits", "cortex-m4", self.package, "--for=platformio")
        offline = {
            "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
            "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
        }
        pack = TOOLS / "pio", "pkg", "pack", self.package
        run(*pack, cwd=self.folder, env=self.environment | offline)
        wanted = {"library.json", "src/digits.cpp", "src/digits.h", "examples/run/main.cpp"}
        self.assertLessEqual(wanted, self.names_in_archive("digits-1.0.0.tar.gz"))
