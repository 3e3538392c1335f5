from datetime import datetime, timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.utils import timezone

from editorial.errors import Refused
from editorial.roles import OPERATOR
from ingest import tasks
from ingest.kinds.registry import kind_of
from ingest.kinds.spectra import credential
from ingest.kinds.spectra.connection_check import check_connection
from ingest.schedule import polling
from tests.ingest.kinds.spectra.conftest import direct, problem


@pytest.mark.parametrize(
    ("issued", "expires"),
    [
        ("2026-11-05T08:15:30Z", "2027-04-05T08:15:30Z"),
        ("2026-07-31T00:00:00Z", "2026-12-31T00:00:00Z"),
        ("2026-09-30T23:59:59Z", "2027-02-28T23:59:59Z"),
        ("2027-09-30T12:00:00Z", "2028-02-29T12:00:00Z"),
        ("2026-10-01T00:30:00+01:00", "2027-02-28T23:30:00Z"),
    ],
)
def test_a_credential_lasts_five_calendar_months_in_utc(issued, expires):
    assert credential.expiry(datetime.fromisoformat(issued)) == datetime.fromisoformat(expires)


def test_both_dates_are_shown_in_utc_and_wat(spectra):
    spectra.update(secret_issued_at=datetime.fromisoformat("2026-09-30T23:30:00Z"))
    assert list(kind_of(spectra).details(spectra).values()) == [
        "2026-09-30 23:30:00 UTC (2026-10-01 00:30:00 WAT)",
        "2027-02-28 23:30:00 UTC (2027-03-01 00:30:00 WAT)",
    ]


def test_each_reminder_replaces_the_last_even_while_paused(spectra, monkeypatch):
    spectra.update(paused="By hand.")
    expires = credential.expiry(spectra.secret_issued_at)
    for days_left, said in [
        (30.01, None),
        (30, "within 30 days"),
        (15, "within 30 days"),
        (14, "within 14 days"),
        (7, "within 7 days"),
        (0, "expired"),
    ]:
        monkeypatch.setattr(timezone, "now", lambda left=days_left: expires - timedelta(left))
        tasks.keep_house()
        assert [said in alert.cause for alert in spectra.alerts.open()] == [True] * bool(said)
    assert spectra.alerts.count() == 4
    spectra.update(secret_issued_at=expires)
    tasks.keep_house()
    assert not spectra.alerts.open().exists()


def test_a_poll_reports_health_and_a_refused_credential_pauses_it(spectra, service):
    assert polling.run(spectra).caught_up
    service.fail(401, problem(401))
    assert not polling.run(spectra).caught_up
    assert spectra.paused and "req-quote-me" in spectra.alerts.open().get().cause


def verdicts(connection):
    checkup = check_connection(connection=connection, by=OPERATOR)
    return {finding.name: finding.verdict for finding in checkup.trials + checkup.acceptance}


def test_the_check_tries_each_scope_an_unknown_id_and_a_tenant_override(spectra, service, capsys):
    call_command("check_connection", "media")
    assert len(service.requests) == 7
    assert service.refused == ["resource_not_found", "caller_tenant_forbidden"]
    printed = capsys.readouterr().out
    assert (printed.count("passed"), printed.count("not shown")) == (9, 1)


def test_a_missing_scope_fails_its_trial_and_shows_the_rejection(spectra, service):
    service.scopes -= {"monitors.read", "status.read"}
    found = verdicts(spectra)
    failed = {name for name, verdict in found.items() if verdict == "failed"}
    assert failed == {"monitors.read", "status.read", "Approved data"}
    assert found["Missing-scope rejection"] == "passed"
    with pytest.raises(Refused, match="did not pass"):
        call_command("check_connection", "media")


def test_a_tenant_override_that_is_accepted_fails_the_check(spectra, service):
    service.fail(200, direct(service, "/status").json(), path="/status", after=1)
    assert verdicts(spectra)["Cross-tenant rejection"] == "failed"


def test_the_check_stops_at_a_refused_credential(spectra, service):
    service.token = "another"
    with pytest.raises(Refused, match="Request ID: req-"):
        verdicts(spectra)
    assert len(service.requests) == 1


def test_only_an_admin_may_check(spectra, editor):
    with pytest.raises(PermissionDenied):
        check_connection(connection=spectra, by=editor)
