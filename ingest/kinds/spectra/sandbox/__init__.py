"""A stand-in for SPECTRA: its 13 routes, kept strictly, over invented evidence."""
