// Sorts the report's tables and zooms its flame graph. The page is complete without this.
// html_assets.c holds this file's hash.
"use strict";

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

document.addEventListener("click", (/** @type {MouseEvent} */ event) => {
	const target = /** @type {Element} */ (event.target);
	const heading = /** @type {?HTMLTableCellElement} */ (target.closest(".sortable th"));
	const call = target.closest(".call > button")?.parentElement;

	if (heading)
		sortBy(heading);
	else if (call)
		zoomTo(call);
});
