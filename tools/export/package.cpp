// Writes the manifests and the example of each kind of package.
#include "tools/export/package.h"

#include <fmt/format.h>

#include "host/error.h"
#include "host/print.h"
#include "host/target.h"
#include "tools/export/c_text.h"
#include "tools/export/example.h"
#include "tools/export/interface.h"

namespace ingot::tools {
namespace {

class Packager {
 public:
  Packager(const Plan& plan, const std::string& name, const ExportOptions& options,
           const Toolchain& toolchain, std::span<const std::string> operator_files)
      : plan_(plan),
        name_(name),
        is_library_(options.is_library),
        is_direct_(options.is_direct),
        main_file_(options.main_file),
        toolchain_(toolchain),
        operator_files_(operator_files) {}

  Package folder() const {
    const std::string example = fill(
        "#include \"{name}.h\"\n// To make this a program of its own, compile it with "
        "-D{name}_example=main.\nint {name}_example(void) {{\n{example}  return "
        "(int)status.code;\n}}\n");
    const std::string sources = fill("-D{name}_example=main ") + main_file_ +
                                (operator_files_.empty() ? "" : " -idirafter .") +
                                operator_sources(" ");
    // The C compiler then takes the place of the C++ one, which would link the missing library.
    const bool is_usual = toolchain_.has_cxx_library;
    const std::string cxx = is_usual ? toolchain_.cxx : toolchain_.c + " -x c++";
    return {.library_folders = {""},
            .examples = {{main_file_, example}},
            .advice = "There, this builds the example",
            .command = is_library_
                           ? fmt::format("{} -O2{} {} {}", toolchain_.c, toolchain_.machine_flags,
                                         toolchain_.link_flags,
                                         sources + fill(" lib{name}.a -lm -o {name}"))
                           : fmt::format("{} {}{} {} {}", cxx, kCompileFlags,
                                         toolchain_.machine_flags, toolchain_.link_flags,
                                         sources + fill(is_usual ? " {name}.cpp -o {name}"
                                                                 : " {name}.cpp -lm -o {name}"))};
  }

  Package zephyr() const {
    std::string build =
        is_library_
            ? "  zephyr_library_import({name}_model "
              "${{CMAKE_CURRENT_LIST_DIR}}/../src/lib{name}.a)\n"
            : "  zephyr_library_named({name}_model)\n  zephyr_library_sources(../src/{name}.cpp)\n";
    if (!operator_files_.empty())
      build += "  zephyr_sources(" + operator_sources(" ../src/") + ")\n";
    const std::string needs =
        is_library_ ? "" : "\tdepends on CPP\n\tselect REQUIRES_FULL_LIBCPP\n";
    const std::string language = is_library_ ? "" : "CONFIG_CPP=y\nCONFIG_STD_CPP20=y\n";
    return {
        .source_folder = "src/",
        .library_folders = {"src/"},
        .manifests =
            {{"zephyr/module.yml",
              fill("# {mark}\nname: {name}\nbuild:\n  cmake: zephyr\n  kconfig: zephyr/Kconfig\n")},
             {"zephyr/Kconfig",
              fill("# {mark}\nconfig {NAME}_MODEL\n\tbool \"The model {name}\"\n" + needs)},
             {"zephyr/CMakeLists.txt",
              fill("# {mark}\nif(CONFIG_{NAME}_MODEL)\n  zephyr_include_directories(../src)\n" +
                   build + "endif()\n")}},
        .examples = {{"sample/CMakeLists.txt", fill(R"(cmake_minimum_required(VERSION 3.20)
list(APPEND EXTRA_ZEPHYR_MODULES ${{CMAKE_CURRENT_SOURCE_DIR}}/..)
find_package(Zephyr REQUIRED HINTS $ENV{{ZEPHYR_BASE}})
project({name}_sample)
target_sources(app PRIVATE src/main.c)
)")},
                     {"sample/prj.conf",
                      fill("CONFIG_{NAME}_MODEL=y\nCONFIG_MAIN_STACK_SIZE=4096\n" + language +
                           (uses_fpu() ? "CONFIG_FPU=y\n" : ""))},
                     {"sample/src/main.c", printing_program("int main(void)", "  return 0;\n")}},
        .advice = "There, this builds the sample for your board",
        .command = "west build -b BOARD sample"};
  }

  Package esp_idf() const {
    require(!is_library_, "--library is not for esp-idf; ESP-IDF 5 compiles the source itself");
    const Target* target = find_known_target(plan_.target());
    const bool is_for_riscv = target != nullptr && (target->features & feature::kRiscv) != 0;
    note(
        "--target riscv32 is the fastest on RISC-V chips, such as the ESP32-C3, and --target "
        "cortex-m3 on Xtensa chips, such as the ESP32 and the S3");
    // A build for RISC-V chooses its variants unasked. The scalar ones suit any 32-bit core.
    const std::string variants =
        is_for_riscv
            ? "if(NOT CONFIG_IDF_TARGET_ARCH_RISCV)\n"
              "  message(WARNING \"The model {name} is for RISC-V. This chip runs a plan for "
              "--target cortex-m3 faster.\")\nendif()\n"
            : "target_compile_definitions(${{COMPONENT_LIB}} PRIVATE INGOT_SCALAR)\n";
    const std::string component =
        "idf_component_register(SRCS src/{name}.cpp" + operator_sources(" src/") +
        " INCLUDE_DIRS src)\n" + variants +
        R"(target_compile_options(${{COMPONENT_LIB}} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-std=gnu++20> -O2)
)";
    return {
        .source_folder = "src/",
        .manifests = {{"idf_component.yml", fill(R"(# {mark}
version: "1.0.0"
description: The model {name}, compiled by Ingot
dependencies:
  idf: ">=5.0"
)")},
                      {"CMakeLists.txt", fill("# {mark}\n" + component)}},
        .examples = {{"examples/run/CMakeLists.txt", fill(R"(cmake_minimum_required(VERSION 3.16)
set(EXTRA_COMPONENT_DIRS ${{CMAKE_CURRENT_LIST_DIR}}/../..)
include($ENV{{IDF_PATH}}/tools/cmake/project.cmake)
project({name}_example)
)")},
                     {"examples/run/main/CMakeLists.txt", "idf_component_register(SRCS main.c)\n"},
                     {"examples/run/main/main.c", printing_program("void app_main(void)", "")}},
        .advice = "There, this builds the example",
        .command = "idf.py -C examples/run build"};
  }

  Package arduino() const {
    if (!is_library_)
      note(
          "the source needs a core that compiles C++20; most cores for ARM boards do not, and need "
          "--library");
    // Arduino looks for a library in the folder that has the name of the board's processor.
    std::vector<std::string> folders{fmt::format("src/{}/", toolchain_.core)};
    if (toolchain_.core == "cortex-m0") folders.emplace_back("src/cortex-m0plus/");
    return {.source_folder = "src/",
            .library_folders = folders,
            .keeps_source = true,
            .manifests = {{"library.properties", fill(R"(# {mark}
name={name}
version=1.0.0
author=Unknown
maintainer=Unknown
sentence=The model {name}, compiled by Ingot.
paragraph=It runs in static memory, and can test itself on the board.
category=Data Processing
url=
architectures=*
includes={name}.h
)") + (is_library_ ? "precompiled=full\n" : "")}},
            .examples = {{"examples/Run/Run.ino", sketch()}},
            .advice = "There, this builds the example for your board",
            .command = "arduino-cli compile --fqbn BOARD --library . examples/Run"};
  }

  Package platformio() const {
    const std::string build =
        is_library_ ? R"("flags": ["-Lsrc", "-l{name}"])" : R"("flags": ["-std=gnu++20"],
    "unflags": ["-std=gnu++11", "-std=gnu++14", "-std=gnu++17"])";
    return {.source_folder = "src/",
            .library_folders = {"src/"},
            .manifests = {{"library.json", fill(R"({{
  "description": "{mark} It is the model {name}, compiled by Ingot.",
  "name": "{name}",
  "version": "1.0.0",
  "headers": "{name}.h",
  "build": {{
    )" + build + "\n  }}\n}}\n")}},
            .examples = {{"examples/run/main.cpp", "#include <Arduino.h>\n" + sketch()}},
            .advice = "There, this builds the example for your board",
            .command = "pio ci --board BOARD -O framework=arduino --lib . examples/run/main.cpp"};
  }

 private:
  std::string fill(const std::string& text) const {
    return fmt::format(fmt::runtime(text), fmt::arg("name", name_), fmt::arg("mark", kGenerated),
                       fmt::arg("NAME", in_capitals(name_)),
                       fmt::arg("example", example_statements(plan_, name_, is_direct_)));
  }

  // Returns the sources of the custom operators, each after `before`.
  std::string operator_sources(std::string_view before) const {
    std::string text;
    for (const std::string& file : operator_files_) text += fmt::format("{}{}", before, file);
    return text;
  }

  bool uses_fpu() const { return toolchain_.machine_flags.ends_with("-mfloat-abi=hard"); }

  std::string printing_program(const std::string& signature, const std::string& end) const {
    return fill("#include <stdio.h>\n\n#include \"{name}.h\"\n\n" + signature +
                " {{\n{example}  printf(\"{name}: %s\\n\", ingot_code_text(status.code));\n" + end +
                "}}\n");
  }

  std::string sketch() const {
    return fill(R"(#include <{name}.h>

void setup() {{
  Serial.begin(115200);
  while (!Serial) continue;
{example}  Serial.println(ingot_code_text(status.code));
}}

void loop() {{}}
)");
  }

  const Plan& plan_;
  const std::string& name_;
  bool is_library_;
  bool is_direct_;
  std::string main_file_;
  const Toolchain& toolchain_;
  std::span<const std::string> operator_files_;
};

std::string read_me(const Plan& plan, const std::string& name, const Package& package) {
  return fmt::format(
      "# {0}\n\nA model that Ingot compiled, with all the code that it needs. The end of "
      "`{1}{0}.h` "
      "has its interface, in C99. It needs no heap. A source needs GCC 11, Clang 16 or later, "
      "C++20, and no fast-math. A library needs only the C maths library.\n\n"
      "The example runs the self-test and then the model. This builds "
      "it:\n\n```sh\n{2}\n```\n\n{3}\n",
      name, package.source_folder, package.command,
      fmt::format(
          fmt::runtime(
              plan.consumes_inputs()
                  ? "A run consumes its inputs, so write all of them again before each run. "
                    "`{}_CONSUMES_INPUTS` in `{}.h` is 1 for such a plan."
                  : "A run leaves its inputs as they are, as long as `{}_CONSUMES_INPUTS` "
                    "in `{}.h` is 0."),
          in_capitals(name), name));
}

}  // namespace

Package package_for(const Plan& plan, const std::string& name, const ExportOptions& options,
                    const Toolchain& toolchain, std::span<const std::string> operator_files) {
  constexpr std::array kWriters{&Packager::folder, &Packager::zephyr, &Packager::esp_idf,
                                &Packager::arduino, &Packager::platformio};
  const Packager packager(plan, name, options, toolchain, operator_files);
  Package package = (packager.*kWriters.at(static_cast<std::size_t>(options.ecosystem)))();
  package.examples["README.md"] = read_me(plan, name, package);
  return package;
}

}  // namespace ingot::tools
