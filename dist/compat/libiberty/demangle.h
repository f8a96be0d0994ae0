/* Searched last, so used only where the system has no libiberty/ directory, as on Fedora. */
#include <demangle.h>
