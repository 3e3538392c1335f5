from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("contentfeed", "0002_lookahead_and_omissions")]
    operations = [
        migrations.RenameModel("Copy", "VersionDetails"),
        migrations.RenameModel("Staged", "StagedVersion"),
        migrations.RenameModel("Sighting", "SeenAhead"),
    ]
