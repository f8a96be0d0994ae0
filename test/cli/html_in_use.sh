#!/bin/bash
# The HTML report as people use it: on a phone, by keyboard, on paper, and in Firefox.
# made_up_recording.c describes the hour on eight nodes.
# shellcheck disable=SC2016
# shellcheck source=../lib/host.sh
. "$(dirname "$0")/../lib/host.sh"
# shellcheck source=../lib/browser.sh
. "$REPO/test/lib/browser.sh"

export TZ=UTC

# page_of SCENE [OPTION...]
page_of() {
	made_up_recording "$1" >"$1.rec"
	numatop report --format html -i "$1.rec" -o "$1.html" "${@:2}"
}

expect_legible() {
	browser_see '({ overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
		width: innerWidth, heights: all(".plot text").map(text => text.getBoundingClientRect().height),
		ticks: all(".plot").map(plot => [...plot.querySelectorAll(".tick")].map(
			tick => tick.getBoundingClientRect()).map(({ left, right }) => [left, right]).flat()),
		hints: all(".scroll").map(box =>
			[box.scrollWidth > box.clientWidth + 1, /sideways/.test(box.nextElementSibling.textContent)]) })'
	expect_json seen ".overflow == 0 and .width == $1 and (.heights | min >= 11)"
	expect_json seen '.ticks | length > 1 and all(length >= 4 and . == sort)'
	expect_json seen '.hints | all(first == last)'
}

test_an_hour_on_eight_nodes_at_1280() {
	page_of hour
	browser_open hour.html 1280
	expect_legible 1280
	browser_see '({ title: document.title, ticks: texts("#timelines figure:first-child .tick"),
		legend: texts("#timelines figure:first-child .legend button"),
		band: [".bands rect", "#timelines .plot > svg"].map(box),
		rows: texts(".matrix th[scope=row]"), cards: texts(".machine li"), arrows: all(".arrow").length,
		first: texts("#processes tbody td")[0], why: texts(".disagreement"),
		name: texts("#functions summary")[0], table: box("#functions table").width })'
	expect_json seen '.title == "numatop: db-17, Linux 6.12.0<b>, hour.rec"'
	expect_json seen '.ticks == ["02:00", "02:15", "02:30", "02:45"] and .legend[0] == "backup (200) #1"'
	expect_json seen '.band as [$band, $plot] | (60 * ($band.left - $plot.left) / $plot.width | near(28; 0.3)) and
		(60 * $band.width / $plot.width | near(17; 0.3))'
	expect_json seen '.rows == [range(7) | "CPUs ofnode \(.)"] and .arrows == 7'
	expect_json seen '.cards | length == 8 and (.[4] | endswith("eth0")) and (.[7] | contains("CPUsnone"))'
	expect_json seen '.first == "culprit" and (.why | length == 1 and (first | test("^ping .*another node.s cache")))'
	expect_json seen '.name == "mesh::Solver<>::relax()" and .table < 1200'
	browser_stop
}

test_a_phone_at_390() {
	page_of hour
	numatop report --format html -i "$RECORDINGS/zen4.rec" -o zen4.html
	browser_open zen4.html 390
	expect_legible 390
	browser_open hour.html 390
	expect_legible 390
	browser_see '["processes", "functions"].map(view => (all(`#${view} .scroll`)[0].scrollLeft = 9999,
		{ moved: all(`#${view} .scroll`)[0].scrollLeft, name: box(`#${view} td`), box: box(`#${view} .scroll`) }))'
	expect_json seen 'all(.moved > 100 and (.name.left - .box.left | fabs) < 1 and .name.width < 200)'
	browser_stop
}

test_by_keyboard_alone() {
	page_of hour --to 02:20
	browser_open hour.html 1280
	browser_see 'document.addEventListener("copy", () => window.copied = String(getSelection()))'
	browser_tab_to .copy
	browser_press Enter
	browser_see '[window.copied, texts(".copy")[0]]'
	expect_json seen '. == [$report.advice[0].command, "Copied"]' \
		--argjson report "$(numatop report -i hour.rec --to 02:20 --total --view advice --format json)"
	browser_tab_to '.legend button'
	browser_press Enter
	browser_see 'all("#timelines figure:first-child .line").filter(line => line.getBoundingClientRect().width).map(line => line.textContent.trim().split(",")[0])'
	expect_json seen '. == ["backup (200)"]'
	browser_tab_to '#timelines summary'
	browser_press Enter
	browser_see 'document.activeElement.parentElement.innerText'
	expect_json seen 'test("\n02:15:00\t90.0\t")'
	browser_tab_to '#processes [data-key=remote_pct] button'
	browser_press Enter
	browser_tab_to '#processes .meanings summary'
	browser_press Enter
	browser_see '[texts("#processes tbody td")[0], all("#processes .meanings")[0].innerText]'
	expect_json seen 'first == "backup" and (last | test("REMOTE%\\s+The share of its memory accesses"))'
	browser_tab_to '.flame .call .call .call button'
	browser_press Enter
	browser_see 'texts(".chosen")[0]'
	expect_json seen 'test("%, [0-9]+ samples$")'
	browser_stop
}

test_printing_loses_no_column() {
	local title

	numatop report --format html -i "$RECORDINGS/zen4.rec" -o zen4.html
	browser_open zen4.html 1280
	browser_call Page.printToPDF '{"preferCSSPageSize":true}' | jq -r .data | base64 -d >page.pdf
	pdftotext -raw page.pdf - | tr -d ' \n' >printed
	browser_see 'texts("section > .scroll th:last-child button")'
	expect_json seen 'length >= 8'
	for title in $(jq -r '.[] | gsub(" "; "")' seen); do grep -qF "$title" printed || fail "$title is not printed"; done
	# Upright A4, for those who choose that.
	browser_call Emulation.setEmulatedMedia '{"media":"print"}' >/dev/null
	browser_open zen4.html 718
	browser_see 'all("section > .scroll table").map(table => table.getBoundingClientRect().right)'
	expect_json seen 'length >= 8 and max <= 718'
	browser_stop
}

test_the_first_screen_gives_no_all_clear_and_admits_estimates() {
	page_of sharing
	expect_no_text sharing.html 'No finding'
	expect_text sharing.html '<td class="text">false sharing</td>'
	page_of estimated
	browser_open sharing.html 390
	browser_see '[texts(".warning")[0], box(".warning").bottom]'
	expect_json seen '(first | test("false sharing")) and last < 844'
	browser_open estimated.html 390
	browser_see '[texts(".notes li")[0], box(".notes li").bottom]'
	expect_json seen '(first | test("are estimates")) and last < 844'
	browser_stop
}

# The page around it prints to Firefox's standard output. Firefox resolves no names.
test_firefox_loads_sorts_and_zooms() {
	local firefox preference

	firefox=$(command -v firefox-esr || command -v firefox) || skip "no Firefox; make test installs it"
	page_of hour
	mkdir profile
	for preference in '"security.fileuri.strict_origin_policy", false' '"network.dns.disabled", true' \
		'"browser.dom.window.dump.enabled", true' '"network.connectivity-service.enabled", false'; do
		echo "user_pref($preference);"
	done >profile/user.js
	cat >probe.html <<-'EOF'
		<!DOCTYPE html><iframe src="hour.html" width="1200" height="800"></iframe>
		<script>
		onload = () => {
			const find = selector => frames[0].document.querySelector(selector);
			const call = find(".flame button[title^=copy]");
			const widths = () => call.offsetWidth / find(".flame").offsetWidth;
			const before = [find("#processes td").textContent, widths()];

			find("#processes [data-key=remote_pct] button").click();
			call.click();
			dump("seen " + JSON.stringify([before, [find("#processes td").textContent, widths()]]) + "\n");
		};
		</script>
	EOF
	HOME=$PWD timeout 120 "$firefox" --headless --offline --no-remote --profile "$PWD/profile" \
		--screenshot "$PWD/shot.png" "file://$PWD/probe.html" >firefox.log 2>&1
	sed -n 's/^seen //p' firefox.log >seen
	expect_json seen 'map(first) == ["culprit", "backup"] and .[0][1] < 0.6 and (.[1][1] | near(1; 0.01))'
}

run_tests "$@"
