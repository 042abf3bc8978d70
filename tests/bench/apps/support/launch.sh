# Sourced by each app's up.sh, whose arguments are `old|new PORT`.
set -euo pipefail
case ${1:-}:${2:-} in old:[0-9]* | new:[0-9]*) ;; *) echo "usage: up.sh old|new PORT" >&2 && exit 2 ;; esac

release=$1
public_port=$2
here=$(cd "$(dirname "$0")" && pwd)
cache=${APPS_CACHE:-${TMPDIR:-/tmp}/apps-cache}
state=$(mktemp -d)
export ST4CK_SECRET_PASSWORD=${ST4CK_SECRET_PASSWORD:-Corpus-pass-2718}
export PYTHONPYCACHEPREFIX=$cache/bytecode

release_field() { node -p "require(process.argv[1]).releases.$release.$1" "$here/app.json"; }

version=$(release_field version)
installed=$cache/$(basename "$here")-$version

# Dependencies are taken as they stood on the day after the release, so that an install can be repeated.
install_cutoff() { node -p "new Date(Date.parse('$(release_field date)') + 2 * 864e5).toISOString()"; }

install_npm() {
  [ -e "$installed/.done" ] && return
  mkdir -p "$installed"
  # Install scripts are where packages report home.
  npm install --prefix "$installed" --before "$(install_cutoff)" --ignore-scripts --omit=optional \
    --no-audit --no-fund --loglevel=error "$1@$version" >&2
  touch "$installed/.done"
}

# Arguments after the first go to `uv pip install`.
install_python() {
  [ -e "$installed/.done" ] && return
  local python uv=$cache/uv/bin/uv
  python=$(command -v "${PYTHON:-python3.12}")
  [ -x "$uv" ] || "$python" -m pip install -q --target "$cache/uv" uv >&2
  "$uv" venv -q --clear --python "$python" "$installed"
  "$uv" pip install -q --python "$installed" --exclude-newer "$(install_cutoff)" "$1==$version" "${@:2}"
  touch "$installed/.done"
}

spare_port() {
  node -e 'const probe = net.createServer().listen(0, "127.0.0.1", () => {
    process.stdout.write(String(probe.address().port));
    probe.close();
  })'
}

# With a fault, the app moves to a spare port and the proxy takes its place.
port=$public_port
[ -z "${APP_FAULT:-}" ] || port=$(spare_port)

serve() {
  [ -z "${APP_FAULT:-}" ] && exec "$@"
  exec node "$here/../support/fault-proxy.mjs" "$here/app.json" "$public_port" "$port" "$@"
}

seed_library_database() {
  "$installed/bin/python" -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())' \
    "$1" < "$here/../support/library.sql"
}
