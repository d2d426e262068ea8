"""Runs stages of the checks in one queue. `./dev` installs their packages first."""

import argparse
import os
import sys

from changes import changed_files, tests_for
from corpus import CHECK_CORPUS, add_corpus
from jobs import CORES, ROOT, Queue
from stages import Checks

STAGES = "test", "lint", "sanitize", "corpus", "quick"


def add_quick(checks: Checks, base: str) -> None:
    files = changed_files(base)
    if not files:
        sys.exit(f"error: nothing differs from {base}; name the commit that the change starts from")
    checks.lint_text()
    for preset, pattern in tests_for(files).items():
        print(f"{preset}: {pattern}", flush=True)
        checks.add_tests(preset, ["-R", pattern], "command_" in pattern or "python_" in pattern)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", help=f"some of {', '.join(STAGES)}, with commas between them")
    parser.add_argument(
        "arguments",
        nargs=argparse.REMAINDER,
        help="ctest's, such as -R PATTERN or -V; or quick's commit",
    )
    options = parser.parse_args()
    if {"-h", "--help"} & set(options.arguments):  # argparse leaves the remainder unread.
        parser.print_help()
        return 0
    stages = options.stages.split(",")
    if unknown := set(stages) - set(STAGES):
        parser.error(f"there is no stage {', '.join(sorted(unknown))}")
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(CORES))
    os.environ["INGOT_CHECK_GRAPHS"] = "1"

    checks = Checks()
    lacks_corpus = "corpus" in stages and not (ROOT / CHECK_CORPUS).exists()
    if "test" in stages:
        checks.test(options.arguments)
    if "lint" in stages:
        checks.lint()
    if "sanitize" in stages:
        checks.sanitize()
    if "corpus" in stages and not lacks_corpus:
        add_corpus(checks)
    if "quick" in stages:
        add_quick(checks, options.arguments[0] if options.arguments else "HEAD")
    has_passed = Queue(list(checks.jobs.values())).run()

    if "test" in stages and has_passed and checks.tests_found == 0:
        sys.exit("error: no test matches")
    if lacks_corpus:
        print(
            f"\n*** {CHECK_CORPUS} is missing, so THE CORPUS WAS NOT CHECKED. ***", file=sys.stderr
        )
    return 0 if has_passed and not (lacks_corpus and os.environ.get("CI") == "true") else 1


if __name__ == "__main__":
    sys.exit(main())
