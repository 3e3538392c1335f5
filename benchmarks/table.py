"""What a run prints: each target with its ratios, then the figures behind them."""

import sys
import time
from collections import defaultdict


class Table:
    def __init__(self):
        self._verdicts = defaultdict(dict)
        self._rates = []
        self._notes = []

    def rates(self, work, rates, servers):
        for name, rate in rates.items():
            figures = [f"{rate.per_second:,.1f}", f"{rate.p50:,.1f}", f"{rate.p99:,.1f}"]
            self._rates.append([work, name, *figures, f"{servers[name].megabytes():.0f}"])
            tell(" ".join(self._rates[-1]))

    def verdict(self, work, target, database, figure, *, met):
        self._verdicts[work, target][database] = figure if met else f"**{figure} (short)**"
        tell(f"{work}, {database}: {figure}; target {target}")

    def ratio(self, work, database, ratio, *, least, of, floor=False):
        figure = "over " * floor + f"{ratio:,.{2 if ratio < 2 else 1 if ratio < 20 else 0}f}x"
        self.verdict(work, f"{least}x {of}", database, figure, met=ratio >= least)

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
            _markdown(["Work", "Server", "Requests/s", "p50 ms", "p99 ms", "MB"], self._rates),
            "\n".join(self._notes),
        ]
        return "\n\n".join(filter(None, parts))


def tell(progress):
    print(time.strftime("%H:%M:%S"), progress, file=sys.stderr, flush=True)


def _markdown(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""
