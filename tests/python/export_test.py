"""Tests `ingot export` by building and running the folders that it writes."""

import os
import subprocess
from pathlib import Path

import numpy as np
from models import DIGITS, HOSTILE, ROOT, WINE, build
from snippets import blocks
from user import UserTest

M4 = ["-mthumb", "-mcpu=cortex-m4", "-Wl,--gc-sections"]
RISCV = ["-march=rv32imc", "-mabi=ilp32", "--specs=picolibc.specs"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
# A minimal vector table. It switches the FPU on and calls the C library's start-up code, which
# exits through the emulator.
VECTORS = """
extern void _start(void);
static void reset(void) {
  *(volatile unsigned*)0xE000ED88 = 0xFu << 20;
  __asm__("dsb; isb");
  _start();
}
typedef void (*Vector)(void);
__attribute__((section(".vectors"))) const Vector vectors[] = {(Vector)0x20010000, reset};
"""


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def compiled(compiler, source, *flags):
    """Compiles the source into the current folder, and returns the object."""
    run("ccache", compiler, "-std=c++20", *flags, *STRICT, "-c", source)
    return f"{Path(source).stem}.o"


def run_on_m4(*sources):
    Path("vectors.c").write_text(VECTORS)
    layout = "-Wl,-Ttext-segment=0x10000,--section-start=.vectors=0,--undefined=vectors"
    flags = "-std=c99", *M4, "-mfloat-abi=softfp", "--specs=rdimon.specs", layout
    run("arm-none-eabi-gcc", *flags, "vectors.c", *sources, "-lm", "-o", "firmware")
    console = ["-display", "none", "-monitor", "none", "-serial", "null", "-semihosting"]
    run("qemu-system-arm", "-M", "mps2-an386", *console, "-kernel", "firmware")


def caller(models, direct=()):
    """Writes a C program that checks each model on its first test set, and returns its name."""
    text = "#include <string.h>\n" + "".join(f'#include "{header}"\n' for header in models)
    text += "int main(void) {\n"
    for header, example in models.items():
        name = Path(header).stem
        x, y = (
            ",".join(map(str, np.load(example / f"data/0/{side}_0.npy").tobytes()))
            for side in ("input", "output")
        )
        text += f"{{ static const unsigned char x[] = {{{x}}}, y[] = {{{y}}};"
        if name not in direct:
            text += f"""
          ingot_runner runner;
          if ({name}_create(&runner).code || ingot_self_test(&runner, NULL, NULL, 0).code) return 1;
          if (ingot_runner_set_input(&runner, 0, {name.upper()}_INPUT_0_TYPE, x, sizeof x).code)
            return 2;
          if (ingot_runner_run(&runner).code) return 3;
          if (memcmp(ingot_runner_output(&runner, 0, {name.upper()}_OUTPUT_0_TYPE), y, sizeof y))
            return 4;"""
        text += f"""
          // The first of these calls begins the model.
          if ({name}_set_input_raw(0, x, sizeof x).code || {name}_run().code) return 5;
          if (memcmp({name}_output_raw(0), y, sizeof y) || {name}_output_raw(9)) return 6;
          if ({name}_set_input_raw(9, x, sizeof x).code != INGOT_NO_SUCH_INPUT) return 7;
          if ({name}_set_input_raw(0, x, sizeof x - 1).code != INGOT_WRONG_INPUT_SIZE) return 8;
          if ({name}_self_test().code) return 9;
          memcpy({name}_input_raw(0), x, sizeof x);
          if ({name}_run().code || memcmp({name}_output_raw(0), y, sizeof y)) return 10;
        }}"""
    Path("caller.c").write_text(text + "return 0;\n}\n")
    return "caller.c"


class Export(UserTest):
    def export(self, model, name, folder, target, *options):
        self.ingot("compile", model, "-o", f"{name}.plan", "--target", target)
        return self.ingot("export", f"{name}.plan", "-o", folder, *options)

    def test_two_folders_link_into_one_program_with_the_oldest_compilers(self):
        self.export(DIGITS / "digits.tflite", "digits", "one", "cortex-m4")
        self.export(WINE / "wine.onnx", "wine", "two", "cortex-m4")
        self.assertEqual(
            {path.name for path in Path("one").iterdir()},
            {"digits.h", "digits.cpp", "main.c", "README.md"},
        )
        self.assertNotIn("kernels/forest/", Path("one/digits.cpp").read_text())
        self.assertNotIn("kernels/conv/", Path("two/wine.cpp").read_text())
        self.assertLessEqual(len(Path("one/main.c").read_text().splitlines()), 10)
        objects = [compiled("g++-11", "one/digits.cpp"), compiled("clang++-16", "two/wine.cpp")]
        run("cc", "-std=c99", *STRICT, "-c", caller({"one/digits.h": DIGITS, "two/wine.h": WINE}))
        for folder in "one", "two":
            objects.append(f"{folder}_main.o")
            run("cc", "-std=c99", *STRICT, "-c", f"{folder}/main.c", "-o", objects[-1])
        run("c++", "caller.o", *objects, "-o", "both")
        run("./both")
        Path("one/sketch.c").write_text(blocks("docs/exports.md")[0][1])
        run("cc", "-std=c99", *STRICT, "-c", "one/sketch.c")
        run("c++", "sketch.o", *objects, "-o", "sketch")
        run("./sketch")

    def test_the_printed_command_builds_simd_variants(self):
        self.ingot("compile", "m.onnx", "-o", "m.plan", "--external-io")
        command = self.ingot("export", "m.plan", "-o", "a \u6a21").stdout.splitlines()[-1]
        run("sh", "-c", f"cd 'a \u6a21' && {command.replace('-O2', '-O0')} && ./m")

    def test_an_export_has_the_kernels_of_every_entry_point_and_sets_its_lengths(self):
        for name, operator in ("first", "Abs"), ("second", "Softmax"):
            model = build({"x": ("float32", (2, "n"))}, [(operator, ["x"], "y")])
            Path(f"{name}.onnx").write_bytes(model.SerializeToString())
        options = "--dim=n=1..4", "--target=cortex-m0", "--no-self-test"
        self.ingot("compile", "first.onnx", "second.onnx", "-o", "two.plan", *options)
        self.ingot("export", "two.plan", "-o", "two")
        header = Path("two/two.h").read_text()
        self.assertIn("#define TWO_ENTRY_1_LENGTH_0_MOST 4", header)
        self.assertIn("&ingot_kernel_softmax_f32", Path("two/two.cpp").read_text())
        Path("user.c").write_text("""#include "two.h"
          int main(void) {
            float x[] = {-1, 2, 3, 3}, y[8];
            if (two_set_length(0, 5).code != INGOT_LENGTH_OUT_OF_RANGE) return 1;
            if (two_set_length(0, 2).code || two_set_input_floats(0, x, 4).code) return 2;
            if (two_run().code || two_get_output_floats(0, y, 8).code || y[0] != 1) return 3;
            if (two_output_extent(0, 1) != 2 || !two_select(2).code) return 4;
            if (two_select(1).code || two_set_length(0, 2).code) return 5;
            if (two_set_input_floats(0, x, 4).code || two_run().code) return 6;
            return two_get_output_floats(0, y, 8).code || y[3] != 0.5F;
          }""")
        self.ingot("export", "two.plan", "-o", "direct", "--direct")
        for folder in "two", "direct":
            own = compiled("g++", f"{folder}/two.cpp")
            for main in f"{folder}/main.c", "user.c":
                run("g++", "-Dtwo_example=main", f"-I{folder}", own, "-xc", main, "-o", "example")
                run("./example")

    def test_all_kernels_fit_in_one_source(self):
        # Their private names must all differ, since an export joins the library's units.
        for core, compiler, *flags in (
            ("x86-64", "g++"),
            ("aarch64", "aarch64-linux-gnu-g++"),
            ("cortex-m4", "arm-none-eabi-g++", "-mcpu=cortex-m4"),
            ("cortex-m55", "arm-none-eabi-g++", "-mcpu=cortex-m55", "-mfloat-abi=hard"),
            ("riscv32", "riscv64-unknown-elf-g++", *RISCV),
        ):
            with self.subTest(core):
                self.export("m.onnx", "m", core, core, "--kernels=all")
                run(compiler, "-std=c++20", *flags, *STRICT, "-fsyntax-only", f"{core}/m.cpp")

    def test_a_direct_export_runs_on_a_board_with_no_interpreter(self):
        options = "--direct", "--library", "--float-abi=softfp"
        self.ingot("compile", DIGITS / "digits.tflite", "-o", "digits.plan", "--target=cortex-m4")
        self.ingot("export", "digits.plan", "-o", "lib", *options)
        run_on_m4(caller({"lib/digits.h": DIGITS}, direct={"digits"}), "lib/libdigits.a")
        symbols = run("arm-none-eabi-nm", "-C", "firmware")
        self.assertIn("conv_i8", symbols)
        self.assertNotRegex(symbols, "Verifier|Runner|Plan::|measure|_portable")

    def test_the_printed_command_builds_for_riscv_with_no_cxx_library(self):
        printed = self.export(DIGITS / "digits.tflite", "digits", "rv", "riscv32", "--direct")
        command = printed.stdout.splitlines()[-1].split()
        subprocess.run(command, cwd="rv", check=True, timeout=900)
        self.assertIn("sum_tiles", run("riscv64-unknown-elf-nm", "rv/digits"))
        console = ["-display", "none", "-monitor", "none", "-serial", "null", "-semihosting"]
        run("qemu-system-riscv32", "-M", "virt", "-bios", "none", *console, "-kernel", "rv/digits")

    def test_an_esp_idf_package_chooses_the_variants_of_its_plan(self):
        for target in "riscv32", "cortex-m3":
            done = self.export("m.onnx", "m", target, target, "--for=esp-idf")
            self.assertIn("--target riscv32 is the fastest on RISC-V", done.stderr)
            build = Path(target, "CMakeLists.txt").read_text()
            self.assertEqual("INGOT_SCALAR" in build, target == "cortex-m3")

    def test_a_direct_self_test_covers_state_and_finds_faults(self):
        model = ROOT / "examples/knock/knock.onnx"
        options = "--state=next_memory=memory", "--target=cortex-m0", "--ram=min"
        self.ingot("compile", model, "-o", "m.plan", *options)
        self.ingot("export", "m.plan", "-o", "out", "--direct")
        source = Path("out/m.cpp").read_text()
        last_step = source.rindex("  if (!run.step(")
        skipping = source[:last_step] + "//" + source[last_step:]
        for text, passes in (source, True), (skipping, False):
            Path("out/m.cpp").write_text(text)
            own = compiled("g++", "out/m.cpp")
            run("g++", "-Dm_example=main", own, "-xc", "out/main.c", "-o", "example")
            self.assertEqual(subprocess.run("./example").returncode == 0, passes)

    def test_two_folders_link_with_lto(self):
        # Link-time optimisation puts both exports through one run of the assembler, and compares
        # the types of their shared symbols.
        flags = "-mcpu=cortex-m4", "-mfloat-abi=hard", "-O1", "-flto"
        objects = []
        for name in "one", "two":
            self.export(DIGITS / "digits.tflite", name, name, "cortex-m4")
            objects.append(compiled("arm-none-eabi-g++", f"{name}/{name}.cpp", *flags))
        link = ["-r", "-nostdlib", "-flinker-output=nolto-rel", "-Werror", "-o", "both.o"]
        run("arm-none-eabi-gcc", *flags, *link, *objects)

    def test_a_library_links_with_a_c_compiler_and_runs_on_a_board(self):
        self.export(
            DIGITS / "digits.tflite",
            "digits",
            "lib",
            "cortex-m4",
            "--library",
            "--float-abi",
            "softfp",
        )
        self.assertEqual(
            {path.name for path in Path("lib").iterdir()},
            {"libdigits.a", "digits.h", "main.c", "README.md"},
        )
        sections = run("arm-none-eabi-objdump", "-h", "lib/libdigits.a").split()
        self.assertLessEqual({".bss.digits_arena", ".rodata.digits_plan_data"}, set(sections))
        run_on_m4(caller({"lib/digits.h": DIGITS}), "lib/libdigits.a")

    def test_macros_choose_the_sections(self):
        model = ROOT / "examples/knock/knock.onnx"
        options = "--state=next_memory=memory", "--target=cortex-m0"
        self.ingot("compile", model, "-o", "m.plan", *options)
        parts = {"PLAN": "m_plan_data", "ARENA": "m_arena", "STATE": "m_state"}
        macros = [f'-DM_{part}_SECTION=".my_{part}"' for part in parts]
        for kind in [], ["--direct"]:
            self.ingot("export", "m.plan", "-o", "out", *kind)
            own = compiled("arm-none-eabi-g++", "out/m.cpp", "-mcpu=cortex-m0", *macros)
            symbols = run("arm-none-eabi-objdump", "-t", own)
            for part, symbol in parts.items():
                self.assertRegex(symbols, rf"\.my_{part}\s+\w+ {symbol}\n")

    def test_each_pool_is_an_array_of_its_own(self):
        options = "--pool=tcm=1K", "--pool=sram=64K", "--prefetch", "--target=cortex-m0"
        self.ingot("compile", DIGITS / "digits.tflite", "-o", "m.plan", *options)
        for kind in [], ["--direct"]:
            self.ingot("export", "m.plan", "-o", "out", *kind)
            own = compiled("g++", "out/m.cpp", '-DM_POOL_TCM_SECTION=".tcm"')
            self.assertRegex(run("objdump", "-t", own), r"\.tcm\s+\w+ m_pool_tcm\n")
            run("g++", "-Dm_example=main", own, "-xc", "out/main.c", "-o", "example")
            run("./example")

    def test_a_second_direct_export_with_external_ports_builds_with_no_flags(self):
        self.export("m.onnx", "first", "out", "cortex-m0")
        options = "--target=cortex-m55", "--external-io"
        self.ingot("compile", DIGITS / "digits.tflite", "-o", "m.plan", *options)
        self.assertIn("m_main.c", self.ingot("export", "m.plan", "-o", "out", "--direct").stdout)
        compiled("arm-none-eabi-g++", "out/m.cpp", "-mcpu=cortex-m55", "-mfloat-abi=hard")
        own = compiled("g++", "out/m.cpp")
        run("g++", "-Dm_example=main", own, "-xc", "out/m_main.c", "-o", "example")
        run("./example")

    def test_names_stay_text(self):
        Path("m.onnx").write_bytes(
            build({HOSTILE: ("float32", (2,))}, [("Relu", [HOSTILE], "y??/")]).SerializeToString()
        )
        self.export("m.onnx", "7 up", "out", "cortex-m0", "--direct")
        run("cc", "-std=c99", *STRICT, "-c", "out/main.c")
        run("c++", "-std=c++20", *STRICT, "-fsyntax-only", "out/model_7_up.cpp")
        self.ingot("header", "7 up.plan", "-o", "h.h", "--embed")
        run(
            "cc",
            "-std=c99",
            *STRICT,
            f"-I{ROOT}/runtime/include",
            "-include",
            "h.h",
            "-c",
            "-xc",
            os.devnull,
        )

    def test_exporting_again_keeps_what_the_user_wrote(self):
        self.export(DIGITS / "digits.tflite", "m", "out", "cortex-m4")
        Path("out/m_runtime").mkdir()
        for file in "main.c", "m_runtime/mine.cpp":
            Path("out", file).write_text("mine")
        self.assertIn(
            "main.c is there already", self.export("m.onnx", "m", "out", "cortex-m4").stderr
        )
        self.assertEqual(
            {Path("out", file).read_text() for file in ("main.c", "m_runtime/mine.cpp")}, {"mine"}
        )
        self.assertNotIn("kernels/softmax/", Path("out/m.cpp").read_text())

    def test_a_folder_has_no_main(self):
        self.export("m.onnx", "one", "one", "x86-64")
        run("cc", "-c", "one/main.c")
        self.assertNotIn("main", run("nm", "main.o").split())

    def test_a_file_of_the_users_is_not_replaced(self):
        self.compile("--target", "cortex-m0")
        for file, *options in ("m.cpp",), ("m.h",), ("CMakeLists.txt", "--for=esp-idf"):
            Path(f"with {file}").mkdir()
            Path(f"with {file}", file).write_text("int mine;")
            export = ["export", "m.plan", "-o", f"with {file}", *options]
            self.refuses(export, file, "no export wrote it")

    def test_a_package_can_be_exported_again(self):
        for ecosystem in "zephyr", "esp-idf", "arduino", "platformio":
            for kind in [], ["--direct"]:
                self.export("m.onnx", "m", ecosystem, "cortex-m3", f"--for={ecosystem}", *kind)
            self.assertIn("run.step(", Path(ecosystem, "src/m.cpp").read_text())

    def test_an_export_replaces_all_of_an_earlier_one(self):
        self.compile("--target", "cortex-m0")
        self.ingot("export", "m.plan", "-o", "fresh")
        # These files start with the same text as release 0.1's did. Its sources had no prefix.
        Path("out/m_runtime").mkdir(parents=True)
        for file, text in {
            "m.c": "// Generated by `ingot export`.\n",
            "m.h": "// Generated by `ingot export`. ingot.h has the rest of the API.\n",
            "ingot.h": "#ifndef INGOT_INGOT_H\n#define INGOT_INGOT_H\n",
            "m_runtime/runtime_plan.cpp": "// Exported by Ingot 0.1.0, under the Apache License",
            "libm.a": "!<arch>\n_ZN11ingot_for_m4Plan",
        }.items():
            Path("out", file).write_text(text)
        self.ingot("export", "m.plan", "-o", "out")
        # Another export in the folder may still need the old ingot.h.
        run("diff", "-r", "--exclude=ingot.h", "fresh", "out")

    def test_the_header_says_whether_a_run_consumes_its_inputs(self):
        for options, consumes in ([], 0), (["--ram", "min"], 1):
            self.ingot("compile", DIGITS / "digits.tflite", "-o", "m.plan", *options)
            self.ingot("export", "m.plan", "-o", str(consumes))
            self.ingot("header", "m.plan", "-o", "m.h")
            for header in "m.h", f"{consumes}/m.h":
                self.assertIn(f"#define M_CONSUMES_INPUTS {consumes}\n", Path(header).read_text())
            self.assertEqual("consumes" in Path(f"{consumes}/README.md").read_text(), consumes)

    def test_refusals(self):
        self.compile("--target", "cortex-m0")
        export = ["export", "m.plan", "-o", "out"]
        self.refuses([*export, "--library", "--float-abi", "hard"], "no FPU")
        self.refuses([*export, "--library", "--compiler", "absent"], "needs the compiler absent")
        self.refuses([*export, "--library", "--compiler", "false"], "could not compile")
        self.refuses([*export, "--name", "main"], "is taken")
        self.refuses([*export, "--library", "--for=esp-idf"], "compiles the source itself")
        self.refuses([*export, "--name", "ingot_runner"], "is taken")
        self.refuses([*export, "--name", "signal", "--for=zephyr"], "is taken")
