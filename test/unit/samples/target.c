/*
 * target [PLUGIN [ROOT]]: loads PLUGIN, moves into ROOT, tells where its parts are as lines of
 * "KEY ADDRESS", and waits for the end of its input.
 */
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

long target_data[4] = { 1 };
const long target_rodata[4] = { 2 };
long target_bss[1 << 20];

/* A function of 16 bytes, 16 that belong to nothing, and one in each of Rust's manglings. */
__asm__(".pushsection .text\n"
	".globl sized, rust_legacy, rust_v0\n"
	".type sized, %function\n"
	"sized: .skip 32\n"
	".size sized, 16\n"
	".macro function label, name\n"
	".type \\name, %function\n"
	"\\label: \\name: .skip 16\n"
	".size \\name, 16\n"
	".endm\n"
	"function rust_legacy, _ZN4core3ptr13drop_in_place17h0123456789abcdefE\n"
	"function rust_v0, _RNvNtCs1234_7mycrate5inner3run\n"
	".popsection");
extern const char sized[], rust_legacy[], rust_v0[];
/* In sequences.s. */
extern const char sequences[];

/* clang-format off */
static int target_function(void) { return __LINE__; }
/* clang-format on */

static void tell(const char *key, const void *address)
{
	printf("%s %lx\n", key, (unsigned long)address);
}

int main(int argc, char **argv)
{
	void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;

	if (argc > 2 && ((geteuid() && unshare(CLONE_NEWUSER)) || chroot(argv[2])))
		return 1;
	if (plugin)
		tell("plugin", dlsym(plugin, "plugin_entry"));
	tell("function", target_function);
	printf("line %x\n", target_function());
	tell("data", target_data);
	tell("rodata", target_rodata);
	tell("bss", target_bss);
	tell("sized", sized);
	tell("rust_legacy", rust_legacy);
	tell("rust_v0", rust_v0);
	tell("sequences", sequences);
	fclose(stdout);
	return getchar() != EOF;
}
