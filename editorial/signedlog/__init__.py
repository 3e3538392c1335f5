"""The signed log: its formats, its tables and its leaves. `portal.signing` writes it."""
