#!/usr/bin/env bash
# TiddlyWiki on Node.js, with a few notes. It needs no sign-in.
source "$(dirname "$0")/../support/launch.sh"

install_npm tiddlywiki
tiddlywiki=$installed/node_modules/tiddlywiki
cp "$tiddlywiki/editions/server/tiddlywiki.info" "$state"
mkdir "$state/tiddlers"

note() { printf 'title: %s\ntags: %s\nmodified: 20230101120000000\n\n%s' "$2" "$3" "$4" > "$state/tiddlers/$1.tid"; }
note shopping 'Shopping list' Home 'Bread, olives and coffee.'
note garden 'Garden plan' Home 'Plant tomatoes along the south wall.'
note meeting 'Meeting notes' Work 'The launch moves to Thursday.'
note travel 'Travel ideas' Leisure 'Take the night train to Vienna.'
note first '$:/DefaultTiddlers' '' '[[Shopping list]] [[Garden plan]] [[Meeting notes]]'

serve node "$tiddlywiki/tiddlywiki.js" "$state" --listen host=127.0.0.1 "port=$port"
