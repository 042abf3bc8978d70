#!/usr/bin/env bash
# Swagger UI over a small API, which has its own faults. The API key is $ST4CK_SECRET_PASSWORD.
source "$(dirname "$0")/../support/launch.sh"

install_npm swagger-ui-dist
exec node "$here/server.mjs" "$installed/node_modules/swagger-ui-dist" "$public_port"
