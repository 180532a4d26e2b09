from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("learning", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="modelversion", name="schema_json", field=models.TextField(blank=True, default="")
        ),
    ]
