#!/bin/bash
# picture.sh >docs/screen.svg: draws what the real screen shows of the demo's fourth second.
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/screen.sh
. "$REPO/test/lib/screen.sh"
set -euo pipefail

WIDTH=100
HEIGHT=16

# Each run of characters between tmux's escape sequences is put on its own cells, whatever the font.
to_svg() {
	jq -Rrs --argjson width $WIDTH --argjson height $HEIGHT '
		def colour: ["#000", "#f66", "#6c6", "#ec5", "#69f", "#c8e", "#5cd", "#ddd"][. // 7];
		def apply($code):
			if $code == 0 then {} elif $code == 1 then .bold = true
			elif $code == 7 then .reverse = true elif $code == 39 then .colour = null
			elif $code >= 30 and $code <= 37 then .colour = $code - 30 else . end;
		def draw($text): (.look.colour | colour) as $ink | (8 + 9 * .x) as $x | (8 + 19 * .y) as $y |
			if .look.reverse then "<rect x=\"\($x)\" y=\"\($y)\" width=\"\(9 * ($text | length))\" height=\"19\" fill=\"\($ink)\"/>" else empty end,
			(.look as $look | $text | match("[^ ]+"; "g") |
				"<text x=\"\($x + 9 * .offset)\" y=\"\($y + 14)\" textLength=\"\(9 * .length)\" fill=\"\(
				if $look.reverse then "#111" else $ink end)\"\(
				if $look.bold then " font-weight=\"bold\"" else "" end)>\(.string | @html)</text>");
		"<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 \(16 + 9 * $width) \(16 + 19 * $height)\" font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"15\">",
		"<rect width=\"100%\" height=\"100%\" rx=\"6\" fill=\"#111\"/>",
		(foreach (split("\n")[] | (split("\u001b") | .[0], "\u001b" + .[1:][] | select(.)), "\n") as $part ({ x: 0, y: 0, look: {} };
			.drawn = [] |
			if $part == "\n" then .x = 0 | .y += 1 else
				($part | capture("^(\u001b\\[(?<codes>[0-9;]*)m)?(?<text>.*)")) as $run |
				.look |= reduce ($run.codes // "" | split(";")[] | tonumber) as $code (.; apply($code)) |
				.drawn = [draw($run.text // "")] | .x += ($run.text | length)
			end; .drawn | select(length > 0) | join(""))),
		"</svg>"'
}

cd "$(mktemp -d)"
at_end "rm -r '$PWD'"
trap end_test EXIT
screen_open $WIDTH $HEIGHT "TZ=UTC '$REPO/build/numatop' replay '$REPO/dist/demo.rec' --to 4"
screen_expect PAUSED
screen_tmux capture-pane -e -N -p | to_svg
