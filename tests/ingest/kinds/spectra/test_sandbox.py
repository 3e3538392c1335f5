import json

import jsonschema
import pytest

from tests.ingest.kinds.spectra.conftest import direct


@pytest.fixture
def validate(examples):
    schema = json.loads((examples.parent / "spectra.schema.json").read_text())

    def against(name, payload):
        rooted = schema | {"$ref": f"#/components/schemas/{name}"}
        jsonschema.Draft202012Validator(rooted, format_checker=jsonschema.FormatChecker()).validate(
            payload
        )
        return payload

    return against


def test_every_route_answers_within_the_schema(service, validate):
    def get(path, name, **params):
        return validate(name, direct(service, path, **params).json())

    get("/status", "ExternalStatus")
    get("/topics", "ExternalTopicPage")
    for country in direct(service, "/countries").json():
        validate("ExternalCountry", country)
    for monitor in get("/monitors", "ExternalMonitorPage")["items"]:
        get(f"/monitors/{monitor['id']}", "ExternalMonitor")
    evidence = get("/content", "ExternalContentPage", pageSize=100)["items"]
    get(f"/content/{evidence[0]['id']}", "ExternalContent")
    for route in ("summary", "sentiment", "countries"):
        get(f"/analytics/{route}", "ExternalAnalytics")
    for report in get("/reports", "ExternalReportSummaryPage")["items"]:
        get(f"/reports/{report['id']}", "ExternalReportDetail")
        completed = report["state"] == "Completed"
        get(f"/reports/{report['id']}/download", "ExternalReportDetail" if completed else "Problem")
    get("/status", "Problem", page=1)


@pytest.mark.parametrize(
    "params",
    [
        {"colour": "red"},
        {"q": ["a", "b"]},
        {"q": "x" * 101},
        {"page": 0},
        {"pageSize": 101},
        {"country": "global,FR"},
        {"country": "XX"},
        {"sentiment": "withheld"},
        {"from": "2026-01-01"},
        {"from": "2026-01-01T00:00:00Z", "to": "2026-02-01T00:00:01Z"},
        {"to": "2026-01-02T00:00:00Z", "asOfUtc": "2026-01-01T00:00:00Z"},
        {"tenantId": "1"},
    ],
)
def test_what_the_contract_forbids_gets_a_400(service, params):
    assert direct(service, "/content", **params).status_code == 400


def test_it_is_read_only_and_rate_limited(service):
    service.per_minute = 1
    assert direct(service, "/monitors", "POST").status_code == 405
    assert 0 < int(direct(service, "/status").headers["Retry-After"]) <= 60
