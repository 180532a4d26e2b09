import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("corpus", "0007_count_set_aside")]

    operations = [
        migrations.RenameModel("Leftover", "SetAsideRow"),
        migrations.AlterField(
            model_name="setasiderow",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="set_aside_rows", to="corpus.import"
            ),
        ),
    ]
