#!/bin/sh
# Put Alcurio in this user's application menu, and let it open .alcurio files.
#   install.sh [PROGRAM]   PROGRAM is the alcurio command; by default, this bundle's.
#   install.sh --remove
set -eu
here=$(dirname "$(realpath "$0")")
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/alcurio.desktop
icon=$share/icons/hicolor/scalable/apps/alcurio.svg
kind=$share/mime/packages/alcurio-mime.xml
about=$share/metainfo/local.alcurio.Alcurio.metainfo.xml

if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$icon" "$kind" "$about"
else
    program=$(realpath -s "${1:-$here/../alcurio}")
    if [ ! -f "$program" ] || [ ! -x "$program" ]; then
        echo "$program is not a program. Name the alcurio command: $0 PROGRAM" >&2
        exit 1
    fi
    install -Dm644 "$here/alcurio.svg" "$icon"
    install -Dm644 "$here/alcurio-mime.xml" "$kind"
    install -Dm644 "$here/local.alcurio.Alcurio.metainfo.xml" "$about"
    # A desktop entry escapes twice: once for its quotes, and once as any value.
    quoted=$(printf %s "$program" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    mkdir -p "$share/applications"
    { grep -v ^Exec= "$here/alcurio.desktop"; printf 'Exec="%s" %%f\n' "$quoted"; } >"$entry"
fi
update-mime-database "$share/mime"
update-desktop-database "$share/applications"
