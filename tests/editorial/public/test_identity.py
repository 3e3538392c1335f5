import re
from io import BytesIO
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Pillow

from editorial import colours
from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.models import AuditEntry, Site
from editorial.pictures import library
from tests.editorial.public.surfaces import illustrate, linked_data, local
from tests.newsroom import decide, published, write

FORM = "/admin/editorial/site/1/change/"
SETTINGS = {"name": "The Quay", "language": "en", "time_zone": "UTC", "accent": "#9b1c1c"}
STYLES = (Path(__file__).parents[3] / "static/site.css").read_text()


def upload(colour, size=(600, 120)):
    Pillow.new("RGB", size, colour).save(png := BytesIO(), "PNG")
    return SimpleUploadedFile("picture.png", png.getvalue())


@pytest.fixture
def save(client, admin):
    client.force_login(admin)
    return lambda **values: client.post(FORM, SETTINGS | values)


def found(pattern, response):
    return re.search(pattern, response.text)[1]


def in_styles(variable):
    """Its light value and its dark one."""
    return re.findall(rf"--{variable}: (#\w+);", STYLES)[:2]


def test_a_logo_heads_every_page_until_it_is_removed(save, reader, editor, admin):
    story = published(editor)
    reader.get("/")
    assert save(new_logo=upload("navy")).status_code == 302
    for path in "/", "/archive/", "/no/such/page/":
        logo = found(r'<img src="([^"]+)"[^>]* alt="The Quay" class="logo"', reader.get(path))
    assert reader.get(logo).status_code == 200
    page = reader.get(story.publication.path)
    assert local(linked_data(page)["publisher"]["logo"]) == logo
    with pytest.raises(Refused, match="in use"):
        library.delete(image=Site.current().logo, editor=admin)

    save(description="Only this changes")
    assert logo in reader.get("/").text
    save(**{"new_logo-clear": "on"})
    assert logo not in reader.get("/").text
    assert reader.get(logo).status_code == 404


def test_a_logo_stays_visible_on_dark_pages(save, reader):
    save(new_logo=upload("black"))
    assert ".logo { background" in reader.get("/identity.css").text
    save(new_dark_logo=upload("white"))
    assert ".logo" not in reader.get("/identity.css").text
    dark = found(r'<source media="[^"]*dark\)" srcset="(\S+)', reader.get("/"))
    assert Pillow.open(BytesIO(reader.get(dark).content)).getpixel((0, 0)) == (255, 255, 255)


def test_any_icon_becomes_a_square_png(save, reader):
    assert reader.get("/icon.png").status_code == 404
    save(new_icon=upload("red", (900, 600)))
    path = found(r'rel="icon" href="([^"]+)"', reader.get("/"))
    icon = Pillow.open(BytesIO(reader.get(path).content))
    assert (icon.format, icon.size) == ("PNG", (192, 192))
    assert local(reader.get("/feed.json").json()["icon"]) == path
    assert f"{path}</icon>" in reader.get("/atom.xml").text


def test_the_preview_picture_stands_in_only_where_there_is_none(save, reader, editor):
    plain, pictured = published(editor), write()
    illustrate(pictured)
    decide(verbs.publish, pictured, editor)
    save(new_preview_picture=upload("teal", (1200, 630)))

    def previews(path):
        return re.findall('"og:image" content="([^"]+)"', reader.get(path).text)

    [default] = previews("/")
    assert reader.get(local(default)).status_code == 200
    assert previews(plain.publication.path) == [default]
    [own] = previews(pictured.publication.path)
    assert pictured.key in own


def test_a_file_that_is_no_picture_is_refused_and_changes_nothing(save):
    response = save(new_logo=SimpleUploadedFile("logo.svg", b"<svg/>"), new_icon=upload("red"))
    assert "SVG" in response.context["adminform"].errors["new_logo"][0]
    assert "choose this picture again" in response.context["adminform"].errors["new_icon"][0]
    assert (Site.current().name, Site.current().icon) == ("Imprimatur", None)


def test_a_stale_tab_saves_only_what_was_changed_in_it(save, client):
    shown = dict(re.findall(r'name="(initial-\w+)" value="([^"]*)"', client.get(FORM).text))
    save(accent="#0b5394", full_text="on")
    save(**shown, name="The Pier")
    site = Site.current()
    assert (site.name, site.accent, site.full_text) == ("The Pier", "#0b5394", True)


def test_the_default_look_costs_no_second_stylesheet(save, reader):
    save()
    assert "identity.css" not in reader.get("/").text


def test_a_stylesheet_is_kept_only_under_the_address_of_its_content(save, reader):
    save(accent="#0B5394", typeface="sans")
    path = found(r'href="(/identity.css[^"]+)"', reader.get("/"))
    assert "--accent: #0b5394" in reader.get(path).text
    assert "immutable" in reader.get(path)["Cache-Control"]
    save(accent="#14532d")
    assert path not in reader.get("/").text
    assert reader.get(path)["Cache-Control"] == "no-cache"


def test_a_faint_accent_is_refused_with_a_shade_that_would_do(save):
    [error] = save(accent="#ffcc00").context["adminform"].errors["accent"]
    assert "1.3 to 1" in error
    assert save(accent=error[-8:-1]).status_code == 302


def test_contrast_is_wcags():
    assert colours.contrast("#000000", "#ffffff") == pytest.approx(21)
    assert colours.contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


def test_contrast_is_checked_against_the_stylesheets_own_colours():
    assert in_styles("tint") == [colours.LIGHT_TINT, colours.DARK_TINT]
    assert in_styles("accent")[0] == colours.DEFAULT_ACCENT


@given(st.binary(min_size=3, max_size=3))
def test_every_accent_has_a_readable_shade_for_dark_pages(channels):
    shade = colours.for_dark_pages(f"#{channels.hex()}")
    for background in in_styles("paper")[1], in_styles("tint")[1]:
        assert colours.contrast(shade, background) >= 4.5


def test_the_command_sets_what_is_given_and_prints_all(reader, capsys):
    reader.get("/")
    call_command("site", "--name", "Der Kai", "--time-zone", "Europe/Berlin")
    call_command("site", "--language", "de")
    printed = capsys.readouterr().out.splitlines()[-6:]
    assert {"name: Der Kai", "language: de", "time zone: Europe/Berlin"} <= set(printed)
    assert '<html lang="de">' in reader.get("/").text
    call_command("site", "--language", "de")
    assert AuditEntry.objects.filter(actor="The command line").count() == 2


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--name", " "),
        ("--language", "in German"),
        ("--time-zone", "Mars/Base"),
        ("--accent", "red;}"),
        ("--typeface", "gothic"),
    ],
)
def test_the_command_names_a_bad_value_and_sets_nothing(db, option, value):
    with pytest.raises(CommandError, match=f"^{option}: "):
        call_command("site", "--description", "New", option, value)
    assert Site.current().description != "New"
