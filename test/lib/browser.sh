# shellcheck shell=bash
# Drives headless Chromium through its debugging pipe. No name resolves, so what Chromium would
# fetch for itself goes nowhere.

# browser_send METHOD [PARAMETERS]: leaves the answer in ANSWER. It starts no program, because a
# walk by keyboard makes hundreds of calls.
browser_send() {
	local id=$((SRANDOM >> 2))

	printf '{"id":%d,%s"method":"%s","params":%s}\0' "$id" "${SESSION:+\"sessionId\":\"$SESSION\",}" \
		"$1" "${2:-"{}"}" >&"$TO_BROWSER"
	while read -r -d '' -t 120 -u "$FROM_BROWSER" ANSWER; do
		[[ $ANSWER = "{\"id\":$id,"* ]] || continue
		[[ $ANSWER = "{\"id\":$id,\"result\":"* && $ANSWER != *'"exceptionDetails":'* ]] ||
			fail "$1: ${ANSWER:0:2000}"
		return
	done
	fail "Chromium did not answer $1: $(tail -n 5 browser.log)"
}

# browser_call METHOD [PARAMETERS]: prints the result.
browser_call() {
	browser_send "$@"
	jq .result <<<"$ANSWER"
}

browser_start() {
	local target

	command -v chromium >/dev/null || skip "no chromium; make test installs it"
	mkfifo to_browser from_browser
	HOME=$PWD chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
		--user-data-dir="$PWD/profile" --no-first-run --disable-background-networking \
		--disable-component-update --no-proxy-server --disable-features=NetworkTimeServiceQuerying \
		--host-resolver-rules='MAP * ~NOTFOUND' --remote-debugging-pipe \
		3<to_browser 4>from_browser >browser.log 2>&1 &
	exec {TO_BROWSER}>to_browser {FROM_BROWSER}<from_browser
	target=$(browser_call Target.createTarget '{"url":"about:blank"}' | jq .targetId)
	SESSION=$(browser_call Target.attachToTarget "{\"targetId\":$target,\"flatten\":true}" | jq -r .sessionId)
}

# Its helper processes would otherwise go on writing to the profile while that is removed.
browser_stop() {
	SESSION='' browser_send Browser.close
	wait
}

# browser_see EXPRESSION: writes the value of the JavaScript to the file seen, as JSON.
browser_see() {
	local helpers='const all = selector => [...document.querySelectorAll(selector)];
		const texts = selector => all(selector).map(element => element.textContent);
		const box = selector => all(selector)[0].getBoundingClientRect().toJSON();'

	browser_send Runtime.evaluate "$(jq -n --arg code "{ $helpers ($1) }" \
		'{ expression: $code, returnByValue: true, awaitPromise: true }')"
	jq .result.result.value <<<"$ANSWER" >seen
}

has_loaded() {
	browser_see "location.pathname.endsWith('/$1') && document.readyState == 'complete'" && grep -q true seen
}

# browser_open FILE WIDTH: a width under 600 is a phone's.
browser_open() {
	[ "${SESSION:-}" ] || browser_start
	browser_send Emulation.setDeviceMetricsOverride "$(jq -nc --argjson width "$2" \
		'{ $width, height: 844, deviceScaleFactor: 1, mobile: ($width < 600) }')"
	browser_send Emulation.setFocusEmulationEnabled '{"enabled":true}'
	browser_send Page.navigate "{\"url\":\"file://$PWD/$1\"}"
	wait_for has_loaded "$1"
}

# browser_press Tab|Enter|ArrowRight
browser_press() {
	local -A codes=([Tab]=9 [Enter]=13 [ArrowRight]=39)
	local type text=''

	[ "$1" != Enter ] || text='\r'
	for type in keyDown keyUp; do
		browser_send Input.dispatchKeyEvent \
			"{\"type\":\"$type\",\"key\":\"$1\",\"windowsVirtualKeyCode\":${codes[$1]},\"text\":\"$text\"}"
	done
}

# browser_tab_to SELECTOR: presses Tab until such an element has the focus.
browser_tab_to() {
	for _ in {1..150}; do
		browser_press Tab
		browser_send Runtime.evaluate "{\"expression\":\"document.activeElement.matches('$1')\"}"
		[[ $ANSWER != *'"value":true'* ]] || return 0
	done
	fail "Tab does not lead to $1"
}
