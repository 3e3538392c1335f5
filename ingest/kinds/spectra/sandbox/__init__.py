"""A stand-in for SPECTRA: its 13 routes, kept strictly, over invented evidence."""

from ingest.kinds.spectra.sandbox.service import SCOPES, Spectra

__all__ = ["SCOPES", "Spectra"]
