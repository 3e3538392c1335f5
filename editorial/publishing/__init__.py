"""From facts to what readers get: `derivation`, then `publications`, then `events`."""
