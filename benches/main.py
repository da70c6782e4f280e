"""Chooses what to measure, and prints the figures as Markdown tables."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from measures import CPU, ERRORS, MB, MEMORY, P50, P99, RATE, START, Figures, Measures
from subjects import DIRECT, OURS, PROXY, PYTHON, SUBJECTS, Rig, program

Results = dict[str, dict[str, Figures]]
STDIO = (DIRECT, PYTHON, OURS)


@dataclass
class Case:
    run: Callable[[Measures, str], Figures]
    subjects: Sequence[str]
    shown: Sequence[str]
    # How many times better than the Python gateway each figure should be.
    targets: dict[str, float] = field(default_factory=dict)


HTTP = partial(Measures.calls, http=True)
ONE_CLIENT, MANY_CLIENTS = (CPU, P50, P99, MEMORY), (RATE, CPU, P99, MEMORY, ERRORS)
CASES = {
    "stdio": Case(Measures.calls, STDIO, ONE_CLIENT, {CPU: 15, MEMORY: 2.5}),
    "http": Case(HTTP, SUBJECTS, ONE_CLIENT, {CPU: 10, MEMORY: 2.5}),
    "http-modern": Case(partial(HTTP, modern=True), [OURS], ONE_CLIENT, {CPU: 10, MEMORY: 2.5}),
    "large": Case(partial(Measures.calls, result_size=MB), STDIO, [CPU, P50], {CPU: 3}),
    "large-http": Case(partial(HTTP, result_size=MB), SUBJECTS, [CPU, P50], {CPU: 3}),
    "start": Case(Measures.start, STDIO, [START], {START: 10}),
    "load": Case(partial(HTTP, clients=64), SUBJECTS, MANY_CLIENTS, {RATE: 10}),
    "load-modern": Case(partial(HTTP, clients=64, modern=True), [OURS], MANY_CLIENTS, {RATE: 10}),
    "core": Case(partial(Measures.bundled_core, clients=4), [OURS], [RATE, CPU, P99, ERRORS]),
}
# What grows tenfold, from which size, and the measures that show its cost.
SCALES: list[tuple[str, int, list[Callable[..., Figures]]]] = [
    ("result_size", MB, [Measures.calls]),
    ("argument_size", MB, [Measures.calls]),
    ("tools", 100, [Measures.calls, Measures.lists, Measures.start]),
    ("upstreams", 5, [Measures.calls, Measures.lists, Measures.start]),
]


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.1f}"


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def comparison(results: Results) -> Iterator[list[str]]:
    yield ["Measure", *SUBJECTS, "times better than python", "times mcp-proxy's"]
    for name in filter(results.__contains__, CASES):
        # The others speak only the legacy protocol here, so our modern figures stand beside those.
        by_subject = results.get(name.removesuffix("-modern"), {}) | results[name]
        for figure in CASES[name].shown:
            values = {subject: figures[figure] for subject, figures in by_subject.items()}
            label = f"{name}: {figure}"
            if figure in (CPU, MEMORY):
                values.pop(DIRECT, None)
            elif figure in (P50, P99) and DIRECT in values:
                label = f"{name}: added {figure}"
                values |= {subject: value - values[DIRECT] for subject, value in values.items() if subject != DIRECT}
            ours, python, proxy = values.get(OURS), values.get(PYTHON), values.get(PROXY)
            gain = ""
            if ours and python:
                times = ours / python if figure == RATE else python / ours
                gain = f"{times:.1f}"
                if target := CASES[name].targets.get(figure):
                    gain += f" ({'meets' if times >= target else 'MISSES'} {target})"
            distance = f"{ours / proxy:.1f}" if ours and proxy else ""
            yield [label, *(number(values.get(subject)) for subject in SUBJECTS), gain, distance]


def scale(measures: Measures, results: Results) -> Iterator[list[str]]:
    yield ["Tenfold growth", "Measure", "Before", "After", "Times"]
    for knob, size, runs in SCALES:
        for run in runs:
            before, after = (run(measures, OURS, **{knob: each}) for each in (size, size * 10))
            results[f"scale {knob} {run.__name__}"] = {str(size): before, str(size * 10): after}
            for figure in filter(before.__contains__, (CPU, MEMORY, START)):
                cells = [number(before[figure]), number(after[figure]), f"{after[figure] / before[figure]:.1f}"]
                yield [f"{knob} from {size:,}", f"{run.__name__}: {figure}", *cells]


def parse_arguments() -> tuple[argparse.Namespace, list[str], list[str]]:
    parts = [*CASES, "scale"]
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description=f"Subjects: {', '.join(SUBJECTS)}. Measures: {', '.join(parts)}.",
        epilog="Example: benches/run --only reeflex-mcp,python,stdio --seconds 1",
    )
    parser.add_argument("--only", default="", help="subjects and measures, separated by commas")
    parser.add_argument("--seconds", type=float, default=5, help="the length of each timed run (default: 5)")
    parser.add_argument("--audit", action="store_true", help="also write our signed audit file")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    options = parser.parse_args()
    only = set(filter(None, options.only.split(",")))
    if unknown := only - {*SUBJECTS, *parts}:
        parser.error(f"--only: unknown name: {', '.join(sorted(unknown))}")
    subjects = [subject for subject in SUBJECTS if subject in only or only.isdisjoint(SUBJECTS)]
    for missing in [subject for subject in subjects if subject != DIRECT and not program(subject)]:
        if missing != PROXY or missing in only:
            parser.error(f"{missing} is not installed")
        print("mcp-proxy is left out: it is not in ~/.cargo/bin, or at MCP_PROXY_BIN", file=sys.stderr)
        subjects.remove(missing)
    return options, subjects, [part for part in parts if part in only or only.isdisjoint(parts)]


def main() -> int:
    options, subjects, parts = parse_arguments()
    results: Results = {}
    tables = []
    with tempfile.TemporaryDirectory() as folder, (rig := Rig(Path(folder), options.audit)).stand_in_core() as core:
        core.http()
        measures = Measures(rig, core, options.seconds)
        for name in filter(CASES.__contains__, parts):
            for subject in filter(subjects.__contains__, CASES[name].subjects):
                print(f"measuring {name}: {subject}", file=sys.stderr)
                results.setdefault(name, {})[subject] = CASES[name].run(measures, subject)
        if results:
            tables.append(table(list(comparison(results))))
        if "scale" in parts and OURS in subjects:
            print("measuring scale", file=sys.stderr)
            tables.append(table(list(scale(measures, results))))
    print(json.dumps(results, indent=2, ensure_ascii=False) if options.json else "\n".join(tables))
    failed = [(name, subject) for name, each in results.items() for subject in each if each[subject].get(ERRORS)]
    for name, subject in failed:
        print(f"{name}: some requests failed for {subject}", file=sys.stderr)
    return int(any(subject not in (PYTHON, PROXY) for _, subject in failed))


if __name__ == "__main__":
    sys.exit(main())
