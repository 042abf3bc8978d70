from django.db import migrations, models
from wagtail.fields import RichTextField

page = models.OneToOneField(
    "wagtailcore.page", models.CASCADE, auto_created=True, parent_link=True, primary_key=True, serialize=False
)


class Migration(migrations.Migration):
    dependencies = [("wagtailcore", "0089_log_entry_data_json_null_to_object")]
    operations = [
        migrations.CreateModel(
            "Article", [("page_ptr", page), ("body", RichTextField(blank=True))], bases=("wagtailcore.page",)
        )
    ]
