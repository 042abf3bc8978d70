#!/usr/bin/env bash
# Kinto and its admin console at /v1/admin/. Sign in as admin with $ST4CK_SECRET_PASSWORD.
source "$(dirname "$0")/../support/launch.sh"

install_python kinto bcrypt 'setuptools<80'
serve "$installed/bin/python" "$here/server.py" "$port"
