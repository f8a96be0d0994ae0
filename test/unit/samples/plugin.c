/* A shared object. Its builds differ only in the name of the function that it does not export. */
#ifndef HIDDEN
#define HIDDEN first_hidden
#endif

typedef int (*hidden_fn)(void);
hidden_fn plugin_entry(void);

long plugin_variable[4] = { 1 };

/* clang-format off */
static int HIDDEN(void) { return __LINE__; }
/* clang-format on */

hidden_fn plugin_entry(void)
{
	return HIDDEN;
}
