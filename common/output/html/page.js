// Sorts the tables, isolates a line, zooms the flame graph and copies a command. The page is
// complete without this. assets.c holds this file's hash.
"use strict";

document.documentElement.classList.add("scripted");

/**
 * @param {HTMLTableCellElement} cell
 * @returns {number | string | null} null for an unknown value
 */
function sortKey(cell) {
	if (cell.classList.contains("unknown"))
		return null;
	return cell.dataset.n === undefined ? cell.textContent : Number(cell.dataset.n);
}

/**
 * Unknown values come last in either direction.
 * @param {number | string | null} a
 * @param {number | string | null} b
 * @param {number} direction 1 or -1
 * @returns {number}
 */
function compareKeys(a, b, direction) {
	if (a === null || b === null)
		return Number(a === null) - Number(b === null);
	if (typeof a === "string")
		return direction * a.localeCompare(String(b), "en", { numeric: true });
	return direction * (Number(a > Number(b)) - Number(a < Number(b)));
}

/**
 * @param {HTMLTableCellElement} heading
 * @returns {void}
 */
function sortBy(heading) {
	const table = /** @type {HTMLTableElement} */ (heading.closest("table"));
	const current = heading.getAttribute("aria-sort");
	const ascending = current ? current !== "ascending" : heading.dataset.order === "ascending";
	const rows = Array.from(table.tBodies[0].rows,
		row => ({ row, key: sortKey(row.cells[heading.cellIndex]) }));

	rows.sort((a, b) => compareKeys(a.key, b.key, ascending ? 1 : -1));
	for (const { row } of rows)
		table.tBodies[0].append(row);
	table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

/**
 * Gives a call, and so its callers, the graph's whole width.
 * @param {Element} call
 * @returns {void}
 */
function zoomTo(call) {
	for (const zoomed of document.querySelectorAll(".zoomed"))
		zoomed.classList.remove("zoomed");
	for (let at = /** @type {?Element} */ (call); at; at = at.parentElement?.closest(".call") ?? null)
		at.classList.add("zoomed");
}

/**
 * Shows one line of a chart alone, or all again if it already was.
 * @param {HTMLElement} name its button in the legend
 * @returns {void}
 */
function isolate(name) {
	const chart = /** @type {Element} */ (name.closest("figure"));
	const alone = name.getAttribute("aria-pressed") === "true" ? null : name.dataset.line;

	for (const part of chart.querySelectorAll("[data-line]")) {
		const isChosen = part.getAttribute("data-line") === alone;

		part.classList.toggle("other-line", alone !== null && !isChosen);
		if (part.matches("button"))
			part.setAttribute("aria-pressed", String(isChosen));
	}
}

/**
 * navigator.clipboard is missing on a page that is served over plain HTTP.
 * @param {Element} button which follows the command
 * @returns {void}
 */
function copy(button) {
	getSelection()?.selectAllChildren(/** @type {Element} */ (button.previousElementSibling));
	button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
	setTimeout(() => { button.textContent = "Copy"; }, 2000);
}

/**
 * A phone shows no scroll bar until it is touched.
 * @param {Element} box
 * @returns {void}
 */
function tellOfScrolling(box) {
	const isWide = box.scrollWidth > box.clientWidth + 1;
	const isTall = box.scrollHeight > box.clientHeight + 1;
	const parts = [isWide && "sideways for more columns \u2192", isTall && "down for more rows \u2193"];
	let hint = box.nextElementSibling;

	if (!hint?.matches(".scrolls")) {
		hint = Object.assign(document.createElement("p"), { className: "scrolls" });
		box.after(hint);
	}
	hint.textContent = isWide || isTall ? "Scroll " + parts.filter(Boolean).join(" and ") : "";
}

document.addEventListener("click", (/** @type {MouseEvent} */ event) => {
	const target = /** @type {Element} */ (event.target);
	const heading = /** @type {?HTMLTableCellElement} */ (target.closest(".sortable th"));
	const call = /** @type {?HTMLElement} */ (target.closest(".call > button"));
	const name = /** @type {?HTMLElement} */ (target.closest(".legend button"));

	if (heading) {
		sortBy(heading);
	} else if (call) {
		zoomTo(/** @type {Element} */ (call.parentElement));
		/** @type {Element} */ (document.querySelector(".chosen")).textContent = call.title;
	} else if (name) {
		isolate(name);
	} else if (target.matches(".copy")) {
		copy(target);
	}
});

const resizes = new ResizeObserver((/** @type {ResizeObserverEntry[]} */ changes) =>
	requestAnimationFrame(() => changes.forEach(change => tellOfScrolling(change.target))));

for (const box of document.querySelectorAll(".scroll")) {
	tellOfScrolling(box);
	resizes.observe(box);
}
