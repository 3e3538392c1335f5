import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.kinds.sources.address import AddressError, SocialAddressError, domain_of, readable
from ingest.kinds.sources.sandbox.service import _public_host


@pytest.mark.parametrize(
    ("typed", "domain"),
    [
        ("https://www.lantern.example/events?x=1#top", "www.lantern.example"),
        ("lantern.example", "lantern.example"),
        ("HTTP://Lantern.EXAMPLE:8080/A", "lantern.example"),
        ("lantern.example:8443/events", "lantern.example"),
        ("\u00a0<https://lantern.example./>\u200b ", "lantern.example"),
        ("//lantern.example", "lantern.example"),
        ("https://ann:pw@lantern.example", "lantern.example"),
        ("https://lantern.example\\@other.example", "lantern.example"),
        ("lantern.example/out?to=https://other.example", "lantern.example"),
        ("https://lantern.example/what is on", "lantern.example"),
        ("MÜNCHEN.example", "xn--mnchen-3ya.example"),
        ("straße.example", "xn--strae-oqa.example"),
        ("例え。テスト", "xn--r8jz45g.xn--zckzah"),
        ("my_hall.lantern.example", "my_hall.lantern.example"),
        ("netflix.com", "netflix.com"),
        ("https://lantern.example/" + "a" * 2024, "lantern.example"),
    ],
)
def test_the_site_is_the_whole_domain_in_lower_case_and_punycode(typed, domain):
    assert domain_of(typed) == domain


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("", "Enter the site"),
        ("ftp://lantern.example", "Only http"),
        ("javascript:alert(1)", "Only http"),
        ("ann@lantern.example", "email address"),
        ("192.0.2.1", "IP address"),
        ("http://[2001:db8::1]/", "IP address"),
        ("2130706433", "IP address"),
        ("0x7f.0x1", "IP address"),
        ("localhost:8000", "private or internal"),
        ("wiki.office.internal", "private or internal"),
        ("lantern", "no dot"),
        ("lantern theatre.example", "not a web address"),
        ("lantern..example", "not a web address"),
        ("lantern.example:99999", "not a web address"),
        ("https://", "not a web address"),
        ("a.example\nb.example", "one address at a time"),
        ("https://a.example/ https://b.example/", "one address at a time"),
        ("https://lantern.example/" + "a" * 2025, "2,048"),
    ],
)
def test_what_the_contract_refuses_before_its_lookup_is_refused_here(typed, reason):
    with pytest.raises(AddressError, match=reason):
        domain_of(typed)


@pytest.mark.parametrize(
    "typed", ["instagram.com/a", "https://m.facebook.com/a", "X.com/a", "www.tiktok.com/@a", "@a"]
)
def test_a_social_account_is_sent_to_support(typed):
    with pytest.raises(SocialAddressError, match="Support adds"):
        domain_of(typed)


def test_punycode_is_shown_in_its_own_script_when_it_has_one():
    assert readable("xn--mnchen-3ya.example") == "münchen.example"
    assert readable("xn--0.example") == "xn--0.example"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text(max_size=3) | st.sampled_from([".", ".org", "www.", "ab", "http://", ":"])))
def test_any_text_is_refused_or_names_a_domain_that_the_service_reads_the_same_way(pieces):
    try:
        domain = domain_of("".join(pieces))
    except AddressError:
        return
    assert _public_host(f"https://{domain}") == domain == domain_of(domain)
