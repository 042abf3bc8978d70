#!/usr/bin/env bash
# Node-RED with one small flow. Sign in as admin with $ST4CK_SECRET_PASSWORD.
source "$(dirname "$0")/../support/launch.sh"

install_npm node-red
echo '{"private":true}' > "$state/package.json"
cp "$here/settings.cjs" "$state/settings.js"
cp "$here/seed-flows.json" "$state/flows.json"
serve node "$installed/node_modules/node-red/red.js" --userDir "$state" --settings "$state/settings.js" --port "$port"
