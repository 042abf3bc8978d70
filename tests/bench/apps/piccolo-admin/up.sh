#!/usr/bin/env bash
# Piccolo Admin over a small library. Sign in as admin with $ST4CK_SECRET_PASSWORD.
source "$(dirname "$0")/../support/launch.sh"

# The Pydantic of the old release's day does not load on Python 3.12.
install_python piccolo-admin aiosqlite uvicorn --exclude-newer-package pydantic=2026-06-20
export APP_DATABASE=$state/library.db PYTHONPATH=$here
seed_library_database "$APP_DATABASE"
serve "$installed/bin/python" "$here/server.py" "$port"
