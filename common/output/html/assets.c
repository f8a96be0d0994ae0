/* The page's style sheet and script, built into the program. */
#include "html.h"

#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n.incbin \"" path "\"\n"      \
		".byte 0\n.popsection")

EMBED(html_style, "common/output/html/page.css");
EMBED(html_script, "common/output/html/page.js");

/* The page's policy lets only this script run. test/cli/html.sh prints the hash after a change. */
const char html_script_hash[] = "sha256-N+QMZUWp4f2mwR86c2D3pwDKyRDuVVevwPuigdgPThI=";
