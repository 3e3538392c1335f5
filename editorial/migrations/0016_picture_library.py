import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

PROTECT = django.db.models.deletion.PROTECT


class Migration(migrations.Migration):
    dependencies = [
        ("editorial", "0015_authors_and_filing"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField("manuscript", "image_caption", models.TextField(blank=True)),
        migrations.AddField(
            "manuscript", "image_focus", models.JSONField(null=True, verbose_name="Focal point")
        ),
        migrations.CreateModel(
            name="LibraryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=16, unique=True)),
                ("name", models.TextField(blank=True)),
                ("alt", models.TextField(blank=True)),
                ("caption", models.TextField(blank=True)),
                ("credit", models.TextField(blank=True)),
                ("search_text", models.TextField(blank=True)),
                ("article_key", models.CharField(blank=True, db_index=True, max_length=20)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "image",
                    models.OneToOneField(
                        on_delete=PROTECT, related_name="entry", to="editorial.image"
                    ),
                ),
                (
                    "uploader",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={"verbose_name_plural": "library entries", "default_permissions": ()},
        ),
        migrations.CreateModel(
            name="ImageUse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=PROTECT, related_name="image_uses", to="editorial.article"
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        db_index=False, on_delete=PROTECT, related_name="uses", to="editorial.image"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("image", "article"), name="one_use_each")
                ],
            },
        ),
    ]
