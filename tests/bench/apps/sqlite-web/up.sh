#!/usr/bin/env bash
# sqlite-web over a small library. The password is $ST4CK_SECRET_PASSWORD.
source "$(dirname "$0")/../support/launch.sh"

install_python sqlite-web
# The old release's theme would fetch a font from another site.
theme=$(echo "$installed"/lib/*/site-packages/sqlite_web/static/css/bootstrap.min.css)
if grep -qs '@import' "$theme"; then
  sed 's/@import[^;]*;//' "$theme" > "$theme.local" && mv "$theme.local" "$theme"
fi
seed_library_database "$state/library.db"
export SQLITE_WEB_PASSWORD=$ST4CK_SECRET_PASSWORD
serve "$installed/bin/sqlite_web" --no-browser --password --host 127.0.0.1 --port "$port" "$state/library.db"
