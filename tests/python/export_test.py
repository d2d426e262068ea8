"""Tests `ingot export` by building and running the folders that it writes."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from models import DIGITS, HOSTILE, ROOT, WINE, build
from snippets import blocks
from user import UserTest

M4 = ["-mthumb", "-mcpu=cortex-m4", "-Wl,--gc-sections"]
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


def compile_all(compiler, sources, *flags):
    """Compiles the sources in parallel into the current folder, and returns the objects."""

    def compile_one(source):
        run("ccache", compiler, "-std=c++20", *flags, *STRICT, "-c", source)
        return f"{source.stem}.o"

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, sources))


def caller(models):
    """Writes a C program that checks each model on its first test set, and returns its name."""
    text = "#include <string.h>\n" + "".join(f'#include "{header}"\n' for header in models)
    text += "int main(void) {\n  ingot_runner runner;\n"
    for header, example in models.items():
        name = Path(header).stem
        x, y = (
            ",".join(map(str, np.load(example / f"data/0/{side}_0.npy").tobytes()))
            for side in ("input", "output")
        )
        text += f"""{{
          static const unsigned char x[] = {{{x}}}, y[] = {{{y}}};
          if ({name}_create(&runner).code || ingot_self_test(&runner, NULL, NULL, 0).code) return 1;
          if (ingot_runner_set_input(&runner, 0, {name.upper()}_INPUT_0_TYPE, x, sizeof x).code)
            return 2;
          if (ingot_runner_run(&runner).code) return 3;
          if (memcmp(ingot_runner_output(&runner, 0, {name.upper()}_OUTPUT_0_TYPE), y, sizeof y))
            return 4;
          // The first of these calls begins the model.
          if ({name}_set_input_raw(0, x, sizeof x).code || {name}_run().code) return 5;
          if (memcmp({name}_output_raw(0), y, sizeof y) || {name}_output_raw(9)) return 6;
          if ({name}_set_input_raw(9, x, sizeof x).code != INGOT_NO_SUCH_INPUT) return 7;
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
        self.assertFalse(list(Path("one").rglob("*forest*")) or list(Path("two").rglob("*conv*")))
        self.assertLessEqual(len(Path("one/main.c").read_text().splitlines()), 10)
        objects = compile_all("g++-11", Path("one").glob("*/*.cpp"))
        objects += compile_all("clang++-16", Path("two").glob("*/*.cpp"))
        main = caller({"one/digits.h": DIGITS, "two/wine.h": WINE})
        run("cc", "-std=c99", *STRICT, "-c", main, "one/digits.c", "two/wine.c")
        for folder in "one", "two":
            objects.append(f"{folder}_main.o")
            run("cc", "-std=c99", *STRICT, "-c", f"{folder}/main.c", "-o", objects[-1])
        run("c++", "caller.o", "digits.o", "wine.o", *objects, "-o", "both")
        run("./both")
        Path("one/sketch.c").write_text(blocks("docs/c-api.md")[1][1])
        run("cc", "-std=c99", *STRICT, "-c", "one/sketch.c")
        run("c++", "sketch.o", "digits.o", "wine.o", *objects, "-o", "sketch")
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
        self.assertIn("&ingot_kernel_softmax_f32", Path("two/two.c").read_text())
        objects = compile_all("g++", Path().glob("two/*/*.cpp"))
        run(
            "g++", "-Dtwo_example=main", *objects, "-xc", "two/main.c", "two/two.c", "-o", "example"
        )
        run("./example")

    def test_two_folders_link_with_lto(self):
        # Link-time optimisation puts both exports through one run of the assembler, and compares
        # the types of their shared symbols.
        for core, prefix, flags in (
            ("cortex-m4", "arm-none-eabi-", ["-mcpu=cortex-m4", "-mfloat-abi=hard"]),
            ("cortex-m55", "arm-none-eabi-", ["-mcpu=cortex-m55", "-mfloat-abi=hard"]),
            ("cortex-m0", "", []),
        ):
            with self.subTest(core):
                for name in "one", "two":
                    self.export(DIGITS / "digits.tflite", name, name, core)
                flags = [*flags, "-O1", "-flto"]
                objects = compile_all(f"{prefix}g++", Path().glob("*/*/*.cpp"), *flags)
                run(f"{prefix}gcc", *flags, "-c", "one/one.c", "two/two.c")
                link = ["-r", "-nostdlib", "-flinker-output=nolto-rel", "-Werror", "-o", "both.o"]
                run(f"{prefix}gcc", *flags, *link, *objects, "one.o", "two.o")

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
            {"libdigits.a", "digits.h", "ingot.h", "main.c", "README.md"},
        )
        sections = run("arm-none-eabi-objdump", "-h", "lib/libdigits.a").split()
        self.assertLessEqual({".bss.digits_arena", ".rodata.digits_plan_data"}, set(sections))
        Path("vectors.c").write_text(VECTORS)
        layout = "-Wl,-Ttext-segment=0x10000,--section-start=.vectors=0,--undefined=vectors"
        sources = [caller({"lib/digits.h": DIGITS}), "vectors.c", "lib/libdigits.a", "-lm"]
        run(
            "arm-none-eabi-gcc",
            "-std=c99",
            *M4,
            "-mfloat-abi=softfp",
            "--specs=rdimon.specs",
            layout,
            *sources,
            "-o",
            "firmware",
        )
        console = ["-display", "none", "-monitor", "none", "-serial", "null", "-semihosting"]
        run("qemu-system-arm", "-M", "mps2-an386", *console, "-kernel", "firmware")

    def test_macros_choose_the_sections(self):
        model = ROOT / "examples/knock/knock.onnx"
        self.ingot("compile", model, "-o", "m.plan", "--state", "next_memory=memory")
        self.ingot("export", "m.plan", "-o", "out")
        parts = {"PLAN": "m_plan_data", "ARENA": "m_arena", "STATE": "m_state"}
        macros = [f'-DM_{part}_SECTION=".my_{part}"' for part in parts]
        run("arm-none-eabi-gcc", "-std=c99", *STRICT, *macros, "-c", "out/m.c")
        symbols = run("arm-none-eabi-objdump", "-t", "m.o")
        for part, symbol in parts.items():
            self.assertRegex(symbols, rf"\.my_{part}\s+\w+ {symbol}\n")

    def test_names_stay_text(self):
        Path("m.onnx").write_bytes(
            build({HOSTILE: ("float32", (2,))}, [("Relu", [HOSTILE], "y??/")]).SerializeToString()
        )
        self.export("m.onnx", "7 up", "out", "cortex-m0")
        run("cc", "-std=c99", *STRICT, "-c", "out/main.c", "out/model_7_up.c")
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
        for file in "main.c", "m_runtime/mine.cpp":
            Path("out", file).write_text("mine")
        self.assertIn(
            "main.c is there already", self.export("m.onnx", "m", "out", "cortex-m4").stderr
        )
        self.assertEqual(
            {Path("out", file).read_text() for file in ("main.c", "m_runtime/mine.cpp")}, {"mine"}
        )
        self.assertFalse(list(Path("out").rglob("*softmax*")))

    def test_a_folder_has_no_main_and_shares_no_source_name_with_another(self):
        for name in "one", "two":
            self.export("m.onnx", name, name, "x86-64")
        names = [path.name for path in Path().glob("*/*_runtime/*")]
        self.assertEqual(len(set(names)), len(names))
        run("cc", "-c", "one/main.c")
        self.assertNotIn("main", run("nm", "main.o").split())

    def test_a_file_of_the_users_is_not_replaced(self):
        self.compile("--target", "cortex-m0")
        self.ingot("export", "m.plan", "-o", "first")
        source = next(Path("first/m_runtime").glob("*.cpp")).relative_to("first")
        for number, file in enumerate(("m.c", "m.h", "ingot.h", source)):
            Path(f"{number}/m_runtime").mkdir(parents=True)
            Path(f"{number}/{file}").write_text("int mine;")
            self.refuses(["export", "m.plan", "-o", str(number)], str(file), "no export wrote it")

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
        run("diff", "-r", "fresh", "out")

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
