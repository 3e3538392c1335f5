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
