import pkgutil
from importlib import import_module

# Importing these sets up logging, the collector and thread switching for a whole web process.
ENTRY_POINTS = {"portal.rsgi", "portal.wsgi"}


def product_modules():
    return [
        import_module(found.name)
        for package in map(import_module, ("editorial", "ingest", "portal"))
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        if found.name not in ENTRY_POINTS
    ]
