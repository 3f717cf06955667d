"""Microbenchmarks of the four C++ kernels, against their references and the portable path.

Run as a module, it calls pytest-benchmark on itself and prints the ratios of the best times.
"""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

from bench.kernel_cases import KERNELS, Calls
from bench.report import print_table
from vseg import _core

SIZES = (300, 30_000)
RIVALS = ("python", "numpy", "portable")
CASES = [
    (kernel, size, implementation)
    for kernel in KERNELS
    for size in SIZES
    for implementation in (*kernel(SIZES[0]), "portable")
]


@pytest.mark.parametrize(("kernel", "size", "implementation"), CASES)
def test_kernel(
    benchmark: BenchmarkFixture, kernel: Callable[[int], Calls], size: int, implementation: str
) -> None:
    benchmark.group = f"{kernel.__name__.replace('_', ' ')}, {size} points"
    benchmark.extra_info["implementation"] = implementation
    _core.set_simd_enabled(implementation != "portable")
    try:
        benchmark(kernel(size)["cpp" if implementation == "portable" else implementation])
    finally:
        _core.set_simd_enabled(True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "times.json")
        options = ["--benchmark-max-time=0.2", "--benchmark-min-rounds=3", "--benchmark-quiet"]
        if status := pytest.main([__file__, "-q", "-n0", f"--benchmark-json={report}", *options]):
            raise SystemExit(status)
        times: dict[str, dict[str, float]] = {}
        for entry in json.loads(report.read_text())["benchmarks"]:
            times.setdefault(entry["group"], {})[entry["extra_info"]["implementation"]] = entry[
                "stats"
            ]["min"]
    rows = [
        [name, 1e6 * best["cpp"], *(best[r] / best["cpp"] if r in best else None for r in RIVALS)]
        for name, best in times.items()
    ]
    print_table(["Kernel", "C++, µs", "Python / C++", "NumPy / C++", "Portable / AVX2"], rows)


if __name__ == "__main__":
    main()
