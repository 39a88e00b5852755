"""Runs clang-tidy on all C++ code: scripts/tidy.py BUILD_FOLDER.

Parsing Eigen and libtorch is most of the cost, so each target's files are checked as one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# These are outside the usual build. Each takes the flags of the target named.
OTHERS = {
    "src/face/scanner_own.cpp": "facesr",
    "src/face/scanner_yunet.cpp": "facesr",
    "tests/model_fuzzer.cpp": "unit_tests",
    "examples/cpp/enlarge.cpp": "facesr",
}


def units_of(build: Path) -> list[tuple[Path, list[str]]]:
    flags: dict[str, list[str]] = {}
    includes: dict[str, list[Path]] = {}
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        target = re.findall(r"CMakeFiles/([^/]+)\.dir", entry["command"])[0]
        words = shlex.split(entry["command"])
        own = [w for w in words[1 : words.index("-o")] if not w.startswith(("-fno-sem", "-Wno-"))]
        flags[target] = [*own, '-DFACESR_VERSION=""']
        if "train" in target:
            flags[target] += ["-include", str(ROOT / "scripts/tidy-libtorch.h")]
        source = Path(entry["file"])
        if source.parent.name == "Unity":
            includes.setdefault(target, []).append(source)
        elif not source.is_relative_to(build) and str(source.relative_to(ROOT)) not in OTHERS:
            units.append((source, flags[target]))
    for target, sources in sorted(includes.items(), key=lambda item: len(item[1])):
        joined = build / f"tidy_{target}.cpp"
        joined.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
        units.insert(0, (joined, flags[target]))  # The largest ends up first.
    return units + [(ROOT / name, flags[target]) for name, target in OTHERS.items()]


def is_clean(unit: tuple[Path, list[str]]) -> bool:
    source, flags = unit
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
    command += [f"--header-filter=^{re.escape(str(ROOT))}/[^b]|/bench/", str(source), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    print(result.stdout, result.stderr if result.returncode else "", sep="", end="", flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(is_clean, units_of(Path(sys.argv[1]).resolve())))
    print(f"clang-tidy: {sum(results)} of {len(results)} units are clean")
    sys.exit(0 if all(results) else 1)
