from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("editorial", "0008_search_text")]
    operations = [
        migrations.RenameModel("Press", "SiteVersion"),
        migrations.RenameField("siteversion", "epoch", "version"),
        migrations.RenameField("article", "rival", "conflicting"),
    ]
