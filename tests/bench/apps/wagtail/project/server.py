import os
import sys

import django
from django.core.management import call_command

django.setup()
from django.contrib.auth.models import User

User.objects.create_superuser("admin", "admin@example.com", os.environ["ST4CK_SECRET_PASSWORD"])
call_command("runserver", "--noreload", "--insecure", "--skip-checks", f"127.0.0.1:{sys.argv[1]}")
