import pytest
from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.ingest.kinds.sources.fixtures import connect, held, sent, work_through


@pytest.fixture
def page(page_as, editor, feed):
    page = page_as(editor)
    page.goto("/dashboard/sources/")
    page.evaluate("window.stayed = true")
    return page


def row(page, name):
    return page.get_by_role("row").filter(has_text=name)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_address_is_explained_as_it_is_typed_and_added_in_place(page, service):
    address, check = page.get_by_label("Add a site"), page.locator("#address-check")
    for typed, said in [
        ("lantern-theatre.example", "has this site as www.lantern-theatre.example"),
        ("instagram.com/someone", "Support adds Instagram accounts"),
        ("HTTPS://Bühne.example:8443/programm", "whole site xn--bhne-0ra.example"),
    ]:
        address.fill(typed)
        expect(check).to_contain_text(said)
    assert_accessible(page)
    address.press("Enter")
    expect(row(page, "xn--bhne-0ra.example")).to_contain_text("Enabled")
    expect(page.locator("#said")).to_contain_text("14 days")
    expect(address).to_have_value("")
    address.fill("gone.invalid")
    press(page, "Add")
    expect(page.locator("#said")).to_contain_text("publicly resolvable domain")
    expect(address).to_have_value("gone.invalid")
    assert page.evaluate("window.stayed")


def test_sources_are_filtered_and_disabled_one_or_many(page, service):
    press(page, "Disable @sandbox.open")
    expect(page.locator("#said")).to_contain_text("will not be backfilled")
    expect(page.get_by_role("button", name="Enable @sandbox.open")).to_be_focused()
    page.get_by_label("Type").select_option("facebook")
    expect(page.get_by_role("heading", name="2 of 12 sources")).to_be_visible()
    page.get_by_label("All on this page").check()
    press(page, "Disable")
    expect(row(page, "Disabled")).to_have_count(2)
    assert not held(service, "facebook")["enabled"]
    assert len(sent(service, "PATCH")) == 3
    assert page.evaluate("window.stayed")


def test_removing_what_only_support_adds_says_so_first(page, service):
    press(page, "Remove @sandbox.rallies")
    expect(page.locator("#said")).to_contain_text("Only support can add this back")
    assert_accessible(page)
    page.get_by_role("link", name="Keep it").click()
    expect(page.locator("#said")).to_be_empty()
    assert not sent(service, "DELETE")
    press(page, "Remove @sandbox.rallies")
    press(page, "Yes, remove")
    expect(row(page, "@sandbox.rallies")).to_have_count(0)
    assert len(service.feed().sources) == 11


def test_paging_stays_in_place_and_a_change_keeps_the_page(page, service):
    for number in range(50):
        service.put(service.feed(), "site", {"domain": f"site{number}.example"})
    page.reload()
    page.get_by_role("link", name="Next").click()
    press(page, "Disable @sandbox.open")
    expect(row(page, "@sandbox.open")).to_contain_text("Disabled")
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()


def test_a_file_is_imported_with_a_preview_and_a_progress_bar(page, service, feed):
    page.get_by_role("link", name="Import many").click()
    page.wait_for_load_state()
    text = b"Site,Tickets\na.example,t.example\nlocalhost,u.example\n"
    page.get_by_label("File").set_input_files(
        {"name": "venues.csv", "mimeType": "text/csv", "buffer": text}
    )
    press(page, "Preview")
    page.get_by_label("A (Site)").check()
    assert_accessible(page)
    press(page, "Preview")
    expect(row(page, "localhost")).to_contain_text("private or internal")
    press(page, "Add 1 site")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "1")
    assert_accessible(page)
    work_through(service, feed)
    expect(page.get_by_text("1 added, 1 refused.")).to_be_visible()
    assert "a.example" in service.feed().domains


def test_a_subscriber_is_told_read_only_and_the_controls_go(page, service):
    connect(service, secret=service.subscriber_token)
    press(page, "Disable @sandbox.open")
    for _ in range(2):
        expect(page.get_by_text("This feed is read-only.")).to_be_visible()
        expect(row(page, "@sandbox.open")).to_contain_text("Enabled")
        expect(page.locator("table button, table input, #address")).to_have_count(0)
        page.reload()
    assert_accessible(page)
    press(page, "That has changed: show the controls")
    expect(page.get_by_label("Add a site")).to_be_visible()


def test_clicks_and_typing_while_one_change_is_pending_are_all_kept(page, service):
    address, hold = page.get_by_label("Add a site"), service.hold(method="PATCH")
    page.get_by_label("Tick www.lantern-theatre.example", exact=True).check()
    press(page, "Disable @sandbox.open")
    press(page, "Disable @sandbox.open")
    press(page, "Disable www.lantern-theatre.example")
    for typed in "first.example", "gone.invalid":
        address.fill(typed)
        address.press("Enter")
    address.fill("half-ty")
    expect(page.get_by_text("waiting for the service")).to_have_count(4)
    assert_accessible(page)
    hold.release()
    expect(page.locator("#said")).to_contain_text("Could not add gone.invalid")
    expect(page.locator("#said .success")).to_have_count(3)
    expect(row(page, "first.example")).to_contain_text("Enabled")
    expect(row(page, "@sandbox.open")).to_contain_text("Disabled")
    expect(page.get_by_label("Tick www.lantern-theatre.example", exact=True)).to_be_checked()
    expect(address).to_have_value("half-ty")
    expect(address).to_be_focused()
    assert len(sent(service, "PATCH")) == 2


def test_a_double_click_is_one_change_however_quick_the_answer(page, service):
    page.get_by_role("button", name="Disable @sandbox.open").click()
    page.get_by_role("button", name="Enable @sandbox.open").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Disable www.lantern-theatre.example")
    expect(page.locator("#said")).to_contain_text("Disabled www.lantern-theatre.example")
    assert len(sent(service, "PATCH")) == 2


def test_an_answer_that_comes_in_the_middle_of_a_click_does_not_take_it(page, service):
    hold = service.hold(method="PATCH")
    press(page, "Disable @sandbox.open")
    page.get_by_role("button", name="Disable www.lantern-theatre.example", exact=True).hover()
    page.mouse.down()
    hold.release()
    expect(page.locator("#said")).to_contain_text("Disabled @sandbox.open")
    page.mouse.up()
    expect(page.locator("#said")).to_contain_text("Disabled www.lantern-theatre.example")


def test_a_filter_chosen_while_a_change_is_pending_stays(page, service):
    hold = service.hold(method="PATCH")
    press(page, "Disable @sandbox.open")
    page.get_by_label("State").select_option("disabled")
    page.wait_for_url("**state=disabled")
    hold.release()
    expect(row(page, "@sandbox.open")).to_contain_text("Disabled")
    expect(row(page, "Enabled")).to_have_count(0)


def test_a_network_failure_is_named_in_sight_and_later_clicks_work(page, service):
    page.set_viewport_size({"width": 390, "height": 600})
    page.context.set_offline(True)
    press(page, "Disable @sandbox.open")
    expect(page.get_by_text("Disable @sandbox.open: the portal did not answer")).to_be_in_viewport()
    page.get_by_label("Type").select_option("facebook")
    page.get_by_role("row").last.scroll_into_view_if_needed()
    expect(page.locator("#request-failed")).to_be_in_viewport()
    page.context.set_offline(False)
    press(page, "Disable @sandbox.open")
    expect(row(page, "@sandbox.open")).to_contain_text("Disabled")
    expect(page.locator("#said .error")).to_have_count(0)


def test_a_click_that_the_portal_refuses_is_not_called_unanswered(page, service, feed, editor):
    feed.update(retired=True)
    press(page, "Disable @sandbox.open")
    expect(page.locator("#said")).to_contain_text("has been retired")
    editor.groups.clear()
    press(page, "Disable @sandbox.open")
    expect(page.locator("#said")).to_contain_text("your role has changed")
    expect(page.locator("#said")).not_to_contain_text("did not answer")
    assert not sent(service, "PATCH")


def test_a_control_that_an_extension_has_styled_is_replaced_within_the_policy(page):
    page.locator("#tick-all").evaluate("box => box.style.outline = 0")
    press(page, "Disable @sandbox.open")
    expect(row(page, "@sandbox.open")).to_contain_text("Disabled")


def test_an_import_on_a_paused_feed_says_that_it_needs_an_admin(page, service, feed):
    page.get_by_role("link", name="Import many").click()
    page.wait_for_load_state()
    page.get_by_label("Or paste addresses").fill("a.example")
    page.get_by_role("button", name="Preview").dblclick()
    page.wait_for_url("**/imports/*/**")
    page.get_by_role("button", name="Add 1 site").dblclick()
    expect(page.get_by_role("progressbar")).to_be_visible()
    feed.update(paused="An admin paused it.")
    expect(page.get_by_text("until an admin ends the pause")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("by itself")
    expect(page.locator("main")).not_to_contain_text("already been started")
    assert feed.imports.count() == 1
