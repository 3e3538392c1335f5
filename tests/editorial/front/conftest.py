from tests.feeds import feed

__all__ = ["feed"]
