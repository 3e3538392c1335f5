"""The two things that go past the cache: a download, and a check of the connection."""

from uuid import UUID

from django.http import HttpResponse

from editorial.errors import Refused
from ingest.spectra import cache, downloads, poll
from ingest.spectra.acceptance import check_connection
from ingest.spectra.client import Failure
from portal.dashboard.analytics.page import Page, analytics_page

FAILED_DEPENDENCY = 424


@analytics_page
def download(page: Page, id: UUID, format: str) -> HttpResponse:
    with cache.place_to_wait() as may_wait:
        file = downloads.download(page.connection, id, format) if may_wait else cache.BUSY
    if isinstance(file, Failure):
        status = file.status if file.status in (404, 409) else FAILED_DEPENDENCY
        return page.render("no_download", "reports", status, failure=file, id=id)
    headers = {"Content-Disposition": f'attachment; filename="spectra-report-{id}.{format}"'}
    return HttpResponse(file, downloads.CONTENT_TYPES[format], headers=headers)


@analytics_page
def check(page: Page) -> HttpResponse:
    checkup, refusal = None, ""
    if page.request.method == "POST":
        try:
            with cache.place_to_wait() as may_wait:
                if not may_wait:
                    raise Refused(cache.BUSY.message)
                checkup = check_connection(connection=page.connection, by=page.request.user)
        except Refused as error:
            refusal = str(error)
    dates = poll.details(page.connection)
    return page.render("check", checkup=checkup, refusal=refusal, dates=dates)
