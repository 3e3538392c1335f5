"""Why a reader gets no page. A public view raises one of these."""


class RequestProblem(Exception):
    """A request that gets no page, and what its reader is told."""

    status, heading = 400, "That request cannot be answered"
    detail = ""

    def __str__(self) -> str:
        return super().__str__() or self.detail


class NotFound(RequestProblem):
    status, heading = 404, "Page not found"
    detail = "There is no page at this address. Check its spelling, or try a search."


class NotAvailable(RequestProblem):
    status, heading = 404, "Not available"
    detail = "This article is not available at the moment."


class Erased(RequestProblem):
    status, heading = 410, "Article removed"
    detail = "This article has been removed and will not return."


class Closed(RequestProblem):
    status, heading = 503, "Closed for now"
    detail = "The site is closed for maintenance. Please come back later."
