"""A Wagtail site that shows what an Imprimatur page shows, written the usual way."""
