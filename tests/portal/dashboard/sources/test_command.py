import io
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from editorial.errors import Refused
from tests.ingest.kinds.sources.fixtures import held, let_pass, sent


@pytest.fixture
def sources(feed, capsys):
    def run(*arguments):
        call_command("sources", feed.name, *map(str, arguments))
        return capsys.readouterr().out

    return run


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "venues.csv").write_text(text)
        return path

    return save


def test_a_site_is_added_listed_disabled_and_removed(service, sources):
    assert "Added hall.example" in sources("add", "https://hall.example/events")
    key = held(service, "site")["id"]
    assert "not be backfilled" in sources("disable", key)
    lines = sources("list").splitlines()
    assert (lines[0], len(lines)) == (f"{key}\tsite\tdisabled\thall.example", 13)
    assert sources("enable", key) == "Enabled hall.example.\n"
    assert sources("remove", key) == "Removed hall.example.\n"
    with pytest.raises(CommandError, match="not on this feed"):
        sources("remove", key)


def test_removing_what_only_support_adds_asks_first_at_a_terminal(service, sources, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    key = held(service, "sitemap")["id"]
    monkeypatch.setattr("sys.stdin", Terminal("n\n"))
    with pytest.raises(CommandError, match="Nothing was removed"):
        sources("remove", key)
    assert not sent(service, "DELETE")
    assert sources("remove", key, "--yes").startswith("Only support can add")
    assert key not in service.feed().sources


def test_an_unknown_name_lists_the_known_ones(feed):
    with pytest.raises(CommandError, match="Connections: whats-on"):
        call_command("sources", "other", "list")


def test_an_import_waits_its_turn_and_already_there_is_no_failure(
    service, sources, saved, monkeypatch
):
    skipping = SimpleNamespace(sleep=lambda seconds: let_pass(service, seconds))
    monkeypatch.setattr("portal.management.commands.sources.time", skipping)
    sites = "".join(f"site{number}.example\n" for number in range(35))
    said = sources("import", saved(f"{sites}lantern-theatre.example"))
    assert said.splitlines()[-1] == "35 added, 1 already there, 0 refused."
    assert not service.rate_limited


def test_a_refused_row_fails_the_command_after_the_rest_are_added(service, sources, saved, capsys):
    with pytest.raises(CommandError, match="1 of the rows"):
        sources("import", saved("gone.invalid\na.example"))
    assert "Row 1\tRefused\tgone.invalid\t" in capsys.readouterr().out
    assert "a.example" in service.feed().domains


def test_a_preview_adds_nothing_and_a_column_can_be_chosen(service, sources, saved):
    file = saved("Site,Tickets\na.example,t.example\n")
    with pytest.raises(CommandError, match="--column A"):
        sources("import", file)
    assert "To add\tt.example" in sources("import", file, "--column", "Tickets", "--preview")
    assert not sent(service, "POST")


def test_a_file_past_the_limits_or_missing_asks_the_service_nothing(service, sources, saved):
    with pytest.raises(Refused, match="50,000 rows"):
        sources("import", saved("a.example\n" * 50_001))
    with pytest.raises(CommandError, match="No such file"):
        sources("import", "missing.csv")
    assert not service.requests
