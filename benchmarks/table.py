"""What a run prints: each target with its ratios, then the figures behind them."""

import sys
import time
from collections import defaultdict


class Table:
    def __init__(self):
        self._verdicts = defaultdict(dict)
        self._rates = []
        self._notes = []

    def rates(self, work, rates):
        for name, (per_second, p50, p99, size) in rates.items():
            figures = [f"{per_second:,.0f}", f"{p50:,.1f}", f"{p99:,.1f}", f"{size / 1000:.1f}"]
            self._rates.append([work, name, *figures])
            tell(" | ".join(self._rates[-1]))

    def verdict(self, work, target, database, figure, *, met):
        self._verdicts[work, target][database] = figure if met else f"**{figure} (short)**"
        tell(f"{work}, {database}: {figure}; target {target}{'' if met else '; SHORT'}")

    def ratio(self, work, database, *ratios, least, of, floor=False):
        """`least` is one number, or one for each database."""
        targets = least if isinstance(least, dict) else {database: least}
        figure = "over " * floor + "; ".join(map(times, ratios))
        target = f"{' / '.join(f'{each}x' for each in targets.values())} {of}"
        self.verdict(work, target, database, figure, met=min(ratios) >= targets[database])

    def note(self, line):
        self._notes.append(f"- {line}")
        tell(line)

    def __str__(self):
        databases = list(dict.fromkeys(name for row in self._verdicts.values() for name in row))
        verdicts = [
            [*work, *(row.get(name, "") for name in databases)]
            for work, row in self._verdicts.items()
        ]
        parts = [
            _markdown(["Work", "Target", *databases], verdicts),
            _markdown(["Work", "Server", "Requests/s", "p50 ms", "p99 ms", "KB"], self._rates),
            "\n".join(self._notes),
        ]
        return "\n\n".join(filter(None, parts))


def times(ratio):
    return f"{ratio:,.{2 if ratio < 2 else 1 if ratio < 20 else 0}f}x"


def tell(progress):
    print(time.strftime("%H:%M:%S"), progress, file=sys.stderr, flush=True)


def _markdown(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""
