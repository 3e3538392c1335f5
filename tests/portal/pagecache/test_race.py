from tests.race import race


def test_no_reader_gets_withdrawn_words_from_any_process(node):
    node.settings["PORTAL_WEB_PROCESSES"] = "3"
    server = node.serve("--only", "web")
    tally = race(node, server.port, requests=6000, withdrawals=12)
    assert not tally.blind
    assert tally.stale == []
