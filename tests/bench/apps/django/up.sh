#!/usr/bin/env bash
# The Django admin at /admin/, with its own faults in project/faults.py. Sign in as admin with $ST4CK_SECRET_PASSWORD.
source "$(dirname "$0")/../support/launch.sh"

install_python django
export PYTHONPATH=$here/project DJANGO_SETTINGS_MODULE=settings APP_DATA=$state
python=$installed/bin/python

seed=$installed/seed-$(printf %s "$ST4CK_SECRET_PASSWORD" | cksum | cut -d' ' -f1).sqlite3
if [ ! -e "$seed" ]; then
  "$python" -m django migrate --run-syncdb -v0
  "$python" "$here/project/seed.py"
  mv "$state/db.sqlite3" "$seed"
fi
cp "$seed" "$state/db.sqlite3"
exec "$python" -m django runserver --noreload --insecure "127.0.0.1:$public_port"
