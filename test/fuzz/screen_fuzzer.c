/* The screen over a regression recording: its choice, the terminal's size, and then the keys. */
#include "screen.h"

#include <glob.h>

enum {
	MAX_KEY_BYTES = 96
};

static const glob_t *recordings(void)
{
	static glob_t paths;

	REQUIRE(paths.gl_pathc || !glob("test/regress/recordings/*.rec", 0, NULL, &paths));
	return &paths;
}

void fuzz_one(struct fuzz_input input)
{
	const char *path = recordings()->gl_pathv[fuzz_number(&input, 1) % recordings()->gl_pathc];
	int width = 1 + (int)fuzz_number(&input, 1);
	int height = 1 + (int)fuzz_number(&input, 1) % 64;
	struct fuzz_input typed = fuzz_take(&input, MAX_KEY_BYTES);
	uint8_t keys[MAX_KEY_BYTES + 1];

	memcpy(keys, typed.at, typed.size);
	/* It ends any mouse report, for the rest of which ncurses would wait until a signal. */
	keys[typed.size] = 'M';
	fuzz_screen(path, width, height, (struct fuzz_input){ keys, typed.size + 1 });
}

void fuzz_make_seeds(void)
{
	/* The second has the arrows, End, clicks, the wheel and a filter with wide characters. */
	static const char *const tours[] = {
		"]]" SCREEN_TOUR,
		"\033OC\033OB\033OF\033[<0;9;6M\033[<0;9;7M\033[<0;40;2M\033[<65;9;9M/"
		"r\xe6\x97\xa5\x7f\r",
	};

	for (size_t i = 0; i < recordings()->gl_pathc * COUNT_OF(tours); i++) {
		char seed[2 + MAX_KEY_BYTES];

		snprintf(seed, sizeof(seed), "%c%c%s", 79 + 40 * (int)(i % 3), 23,
			 tours[i % COUNT_OF(tours)]);
		fuzz_seed((uint8_t)(i / COUNT_OF(tours)), seed, strlen(seed));
	}
}
