import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("editorial", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Commitment",
            fields=[
                (
                    "decision",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        serialize=False,
                        to="editorial.decision",
                    ),
                ),
                ("hash", models.CharField(max_length=64)),
                ("note_hash", models.CharField(blank=True, max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Log",
            fields=[
                ("number", models.IntegerField(primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=16, unique=True)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("first", "it is the first"),
                            ("restored", "a backup was restored"),
                            ("put-back", "the database lacks a checkpoint that was signed"),
                            ("key-lost", "the signing key was lost"),
                        ],
                        max_length=10,
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("verifier_key", models.TextField()),
                ("sealed_key", models.TextField(blank=True)),
                ("salt", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
                ("checkpoint", models.TextField()),
                ("last_commitment", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Tile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("level", models.SmallIntegerField()),
                ("number", models.BigIntegerField()),
                ("data", models.BinaryField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("level", "number"), name="one_per_place")
                ],
            },
        ),
    ]
