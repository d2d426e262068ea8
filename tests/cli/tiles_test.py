"""Tests `ingot tiles`, which shows the shader invocation that writes each output element."""

from pathlib import Path

from user import UserTest, lookup_model


def geometry(size="4x6", tile="2", local="2x2", groups="3x2"):
    return ["tiles", "--size", size, "--tile", tile, "--local", local, "--groups", groups]


class Tiles(UserTest):
    def test_an_exact_geometry(self):
        text = self.ingot(*geometry(), "--list").stdout
        self.assertIn("exactly once", text)
        self.assertIn("\n3  3.2 3.3 4.2 4.3 5.2 5.3\n", text)
        self.assertIn(
            "row 3, column 4: workgroup 5 (row 1, column 2), "
            "invocation 2 (local row 1, column 0)\n",
            text,
        )
        self.assertNotIn("\033", text)
        self.assertIn("\033[", self.ingot(*geometry(), "--color", "always").stdout)

    def test_each_kind_of_fault_is_marked(self):
        for arguments, counts, mark in [
            (geometry(groups="2x2"), "8 missed, 0 written twice, 0 out", "1.1  --  --"),
            (geometry("2x3", "1", "2x2", "2x1"), "0 missed, 2 written twice, 0 out", "*0.1"),
            (geometry(size="3x6"), "0 missed, 0 written twice, 6 out", "!5.3"),
        ]:
            text = self.refuses(arguments, "exactly once").stdout
            self.assertIn(counts, text)
            self.assertIn(mark, text)
        self.ingot(*geometry(size="3x6"), "--guarded")
        self.ingot(*geometry(local="1x2"), "--each", "1x2")

    def test_a_fault_outside_the_part_that_is_shown(self):
        done = self.refuses(geometry("1000x1000", "8", "8x8", "125x124"))
        self.assertIn("8,000 missed", done.stdout)
        self.assertLess(len(done.stdout), 30_000)

    def test_a_step_of_a_plan_and_its_page(self):
        Path("m.onnx").write_bytes(lookup_model(step="<b>&"))
        self.compile("--vulkan", "--vulkan-group", "4")
        self.assertIn("0.3 1.0", self.ingot("tiles", "m.plan", "--step", "0").stdout)
        self.ingot("tiles", "m.plan", "--step", "0", "--html", "map.html")
        page = Path("map.html").read_text()
        self.assertIn("&#60;b&#62;&#38;", page)
        self.assertNotRegex(page, "src=|href=|http")
        self.refuses(["tiles", "m.plan", "--step", "2"], "no step 2")
        self.refuses(["tiles", "m.plan", "--step", "0", "--html", "m.plan"], "replace the plan")
        self.compile()
        self.refuses(["tiles", "m.plan", "--step", "0"], "--vulkan")

    def test_wrong_calls(self):
        for arguments in [["tiles"], ["tiles", "m.plan"], geometry()[:-2], geometry(size="0x4")]:
            self.refuses(arguments, status=2)
        self.refuses(geometry("4000000000x4000000000"), "more than")
