import pytest
from django.core.exceptions import ValidationError

from editorial.models import AuditEntry, Site

FORM = "/admin/editorial/site/1/change/"
SETTINGS = {"name": "The Quay", "description": "", "language": "en", "time_zone": "Europe/Oslo"}


def test_an_admin_renames_the_site_and_the_audit_log_says_so(client, reader, admin):
    assert "The Quay" not in reader.get("/").text
    client.force_login(admin)
    assert client.get("/admin/editorial/site/")["Location"] == FORM
    assert client.post(FORM, SETTINGS).status_code == 302
    assert "<title>The Quay</title>" in reader.get("/").text
    assert "time_zone: Europe/Oslo" in AuditEntry.objects.get(actor="admin").detail


def test_an_unknown_zone_or_language_is_refused(client, admin):
    client.force_login(admin)
    response = client.post(FORM, SETTINGS | {"time_zone": "Mars/Base", "language": "in English"})
    assert set(response.context["adminform"].errors) == {"time_zone", "language"}
    assert Site.current().name == "Imprimatur"


def test_the_settings_cannot_be_deleted_or_doubled(client, admin):
    client.force_login(admin)
    for action in ("1/delete", "add"):
        assert client.post(f"/admin/editorial/site/{action}/", SETTINGS).status_code == 403


def test_the_zones_offered_are_places_and_the_one_in_use(client, admin):
    Site.objects.update(time_zone="US/Eastern")
    client.force_login(admin)
    offered = dict(client.get(FORM).context["adminform"].form.fields["time_zone"].choices).keys()
    assert offered >= {"UTC", "Africa/Lagos", "America/Argentina/Salta", "US/Eastern"}
    assert not offered & {"Factory", "localtime", "Etc/GMT+5", "US/Pacific"}


def test_django_admin_bears_the_sites_name(client, admin):
    Site.objects.update(name="The Quay")
    client.force_login(admin)
    for path in ("/admin/", "/admin/auth/", "/admin/auth/user/"):
        page = client.get(path).text
        assert "The Quay</title>" in page and "The Quay admin</a>" in page


@pytest.mark.parametrize("name", ["Factory", "localtime"])
def test_a_file_among_the_zones_is_no_zone(db, name):
    with pytest.raises(ValidationError, match="zone's name"):
        Site(time_zone=name).full_clean()
