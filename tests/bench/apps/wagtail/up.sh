#!/usr/bin/env bash
# The Wagtail admin at /admin/. Sign in as admin with $ST4CK_SECRET_PASSWORD.
source "$(dirname "$0")/../support/launch.sh"

install_python wagtail
export PYTHONPATH=$here/project DJANGO_SETTINGS_MODULE=settings APP_DATA=$state
python=$installed/bin/python

# Migrating takes many seconds, so each start copies a database that was made once.
if [ ! -e "$installed/seed.sqlite3" ]; then
  "$python" -m django migrate -v0
  "$python" "$here/project/seed.py"
  mv "$state/db.sqlite3" "$installed/seed.sqlite3"
fi
cp "$installed/seed.sqlite3" "$state/db.sqlite3"
serve "$python" "$here/project/server.py" "$port"
