import pytest
from playwright.sync_api import expect

from editorial.decisions import verbs
from editorial.manuscripts.words import FocalPoint
from editorial.models import Article
from editorial.pictures import figures, library, reencoding, syntax
from tests.browsing import assert_accessible
from tests.editorial.test_pictures import save
from tests.newsroom import decide
from tests.pictures import photo
from tests.portal.desk.writing.test_browser import press, text

UPLOAD = "**/desk/media/upload/"
DELIVER = """(area, [kind, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], `${kind}.jpg`, { type: "image/jpeg" }));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  area.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
}"""


@pytest.fixture
def page(page_as, writer):
    page = page_as(writer)
    page.goto("/desk/write/")
    page.get_by_label("Title", exact=True).fill("Harbour reopens")
    return page


def file(name, data):
    return {"name": name, "mimeType": "image/jpeg", "buffer": data}


def test_pictures_land_where_they_were_put_and_a_refused_one_loses_nothing(page):
    text(page).fill("One.\n\nTwo.")
    text(page).evaluate("area => area.setSelectionRange(2, 2)")
    held = []
    page.route(UPLOAD, lambda route: held.append(route), times=1)
    files = [file("a.jpg", photo("red")), file("b.jpg", b"words"), file("c.jpg", photo("blue"))]
    page.locator("#text-files").set_input_files(files)
    expect(page.get_by_role("progressbar")).to_have_count(3)
    text(page).press("Control+Home")
    page.keyboard.type("Typed meanwhile. ")
    held[0].continue_()
    expect(page.get_by_role("alert").filter(has_text="b.jpg: That file is not")).to_be_visible()
    expect(page.locator("#preview .gallery img")).to_have_count(2)
    page.keyboard.type("Still. ")
    first, gallery, last = text(page).input_value().split("\n\n")
    assert (first, last) == ("Typed meanwhile. Still. One.", "Two.")
    red, blue = (picture.code for picture in syntax.pictures_in(gallery))

    page.get_by_label("Caption of picture 2").press_sequentially('A "b" "c" \\')
    page.get_by_label("Alt text of picture 2").fill("Blue [sky]")
    page.get_by_role("button", name="Later").first.click()
    assert syntax.pictures_in(text(page).input_value()) == [
        syntax.TypedPicture(blue, "Blue [sky]", 'A "b" "c" \\'),
        syntax.TypedPicture(red),
    ]
    assert_accessible(page)


def test_a_save_waits_for_a_dropped_and_a_pasted_picture(page):
    page.route(UPLOAD, lambda route: route.abort(), times=1)
    text(page).evaluate(DELIVER, ["drop", list(photo("red", (8, 8)))])
    press(page, "Try again")
    text(page).evaluate(DELIVER, ["paste", list(photo("blue", (8, 8)))])
    press(page, "Save draft")
    page.wait_for_url("**/edit/")
    assert len(figures.held_by(Article.objects.get().latest)) == 2


def test_pictures_are_chosen_from_the_library_with_their_words(page):
    for colour in "red", "blue":
        library.store(reencoding.prepare(photo(colour)), alt=f"All {colour}", credit="The port")
    press(page, "Library")
    press(page, "All red")
    assert_accessible(page)
    press(page, "Add to the text")
    press(page, "Choose from the library")
    press(page, "All blue")
    target = page.locator("#focus-target img")
    expect(target).to_have_js_property("naturalWidth", 480)
    size = target.bounding_box()
    target.click(position={"x": size["width"] * 0.2, "y": size["height"] * 0.9})
    press(page, "Save for review")
    page.wait_for_url("**/desk/articles/*/")
    words = Article.objects.get().latest.words
    assert (words.image_alt, words.image_focus) == ("All blue", FocalPoint(2, 9))
    assert 'alt="All red"' in words.body


def test_the_library_shows_an_upload_at_once(page_as, writer):
    page = page_as(writer)
    page.goto("/desk/media/")
    page.get_by_label("Add pictures").set_input_files(file("quay.jpg", photo()))
    expect(page.get_by_role("link", name="quay.jpg")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="quay.jpg").click()
    expect(page.get_by_text("Nowhere yet.")).to_be_visible()
    assert_accessible(page)


@pytest.mark.parametrize("width", [390, 1280])
def test_a_gallerys_rows_are_level_and_take_their_room_before_they_load(page_as, editor, width):
    shapes = [(1500, 1000), (600, 1000)]
    held = [library.store(reencoding.prepare(photo(size=size))) for size in shapes]
    lines = [figures.markdown_for(image, "A quay", "A long caption. " * 20) for image in held]
    decide(verbs.publish, save(editor, "\n".join(lines)), editor)
    page = page_as(viewport={"width": width, "height": 800})
    waiting = []
    page.route("**/images/**", lambda route: waiting.append(route))
    page.goto("/articles/harbour/", wait_until="domcontentloaded")
    expect(page.locator(".pair")).to_have_css("display", "flex")
    wide, tall = (image.bounding_box() for image in page.locator(".gallery img").all())
    assert wide["height"] == pytest.approx(tall["height"], abs=1)
    assert (wide["y"], wide["width"] / tall["width"]) == pytest.approx((tall["y"], 2.5), abs=0.05)
    assert tall["x"] + tall["width"] < width
    page.unroute_all(behavior="ignoreErrors")
