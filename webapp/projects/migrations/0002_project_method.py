from django.db import migrations, models

import webapp.projects.models


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='project',
            name='method',
            field=models.CharField(choices=webapp.projects.models.method_choices, default='deepcstrd-fast', help_text='For new photos and for detecting again. Rings that exist do not change.', max_length=40, verbose_name='detection method'),
        ),
    ]
