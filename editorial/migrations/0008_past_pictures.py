"""Each article had its own copy of an image. One copy of each stays, in the library."""

from typing import Any

from anyascii import anyascii
from django.db import migrations


def share_images(apps: Any, _: Any) -> None:
    images, renditions, manuscripts, uses, entries = (
        apps.get_model("editorial", name).objects
        for name in ("Image", "Rendition", "Manuscript", "ImageUse", "LibraryEntry")
    )
    kept: dict[str, Any] = {}
    unerased = list(
        images.exclude(article__state="erased").select_related("article").order_by("pk")
    )
    for image in *unerased, *images.filter(article__state="erased"):
        first = kept.setdefault(image.digest, image)
        holders = manuscripts.filter(article=image.article_id, image=image)
        if image.article.state != "erased":
            uses.get_or_create(image=first, article_id=image.article_id)
            if first is image:
                latest = holders.order_by("pk").last()
                alt, credit = (latest.image_alt, latest.image_credit) if latest else ("", "")
                entries.create(
                    image=image,
                    code=image.digest[:16],
                    alt=alt,
                    credit=credit,
                    search_text=anyascii(f"{alt} {credit}").casefold(),
                    article_key=image.article.key,
                    created_at=(latest or image.article).created_at,
                )
        if first is not image:
            holders.update(image=first)
            renditions.filter(image=image).delete()
            image.delete()


class Migration(migrations.Migration):
    dependencies = [("editorial", "0007_complete_rejections")]

    operations = [migrations.RunPython(share_images, migrations.RunPython.noop)]
