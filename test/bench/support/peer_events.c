/*
 * Preloaded, it lets Debian's numatop run without a PMU: the CPU poses as a Skylake server, the
 * cycles become a timer, and the other hardware events never fire. That only flatters its cost.
 */
#include <dlfcn.h>
#include <err.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
	SYSCALL_ARGUMENTS = 6
};

static void soften(struct perf_event_attr *attr, int group_fd)
{
	if (attr->type == PERF_TYPE_SOFTWARE)
		return;
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = group_fd < 0 ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_DUMMY;
	attr->config1 = attr->precise_ip = 0;
	attr->exclude_idle = 1;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall"), args[SYSCALL_ARGUMENTS];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
		args[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_perf_event_open)
		soften((struct perf_event_attr *)args[0], (int)args[3]);
	return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

#ifdef __x86_64__
#include <asm/prctl.h>

#define SKYLAKE_SERVER 0x50654

static void answer_cpuid(int signal_number, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	(void)info;
	if (memcmp((const void *)registers[REG_RIP], "\x0f\xa2", 2) != 0) {
		signal(signal_number, SIG_DFL);
		return;
	}
	registers[REG_RAX] = (unsigned int)registers[REG_RAX] ? SKYLAKE_SERVER : 1;
	memcpy(&registers[REG_RBX], "Genu\0\0\0", sizeof(greg_t));
	memcpy(&registers[REG_RDX], "ineI\0\0\0", sizeof(greg_t));
	memcpy(&registers[REG_RCX], "ntel\0\0\0", sizeof(greg_t));
	registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void pose_as_skylake(void)
{
	sigaction(SIGSEGV,
		  &(struct sigaction){ .sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO },
		  NULL);
	if (syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0))
		warn("cannot trap cpuid, so the CPU must be one that numatop knows");
}
#endif
