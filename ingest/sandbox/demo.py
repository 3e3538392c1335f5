"""What `portal demo` and `portal sandbox` need in order to connect to a sandbox service.

Each `<kind>_demo` module has a context manager `running(announce, port)` that yields a `Demo`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Demo:
    kind: str
    name: str
    url: str
    secret: str = field(repr=False)
    every: float | None = None
    # The connection's other fields: organization, feed, feed_type, batch, rule.
    options: Mapping[str, str | bool] = field(default_factory=dict)
