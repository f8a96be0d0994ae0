#include "host/cpu_identity.h"

#include "base/util.h"
#include "host/hypervisor.h"
#include <ctype.h>
#include <string.h>

#define FIRST_CPU "sys/devices/system/cpu/cpu0"

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t");
}

static int number_in(const char *value)
{
	return isdigit((unsigned char)*value) ? (int)strtol(value, NULL, 0) : -1;
}

/* As in "2.2 (pvr 004e 1202)". */
static int pvr_version_in(const char *revision)
{
	const char *pvr = strstr(revision, "(pvr ");

	return pvr ? (int)(strtoul(pvr + strlen("(pvr "), NULL, 16) & UINT16_MAX) : -1;
}

static void take_field(struct cpu_identity *cpu, const char *key, const char *value)
{
	if (!strcmp(key, "vendor_id"))
		snprintf(cpu->vendor, sizeof(cpu->vendor), "%s", value);
	else if (!strcmp(key, "model name") || !strcmp(key, "cpu"))
		snprintf(cpu->name, sizeof(cpu->name), "%s", value);
	else if (!strcmp(key, "cpu family"))
		cpu->family = number_in(value);
	else if (!strcmp(key, "model"))
		cpu->model = number_in(value);
	else if (!strcmp(key, "stepping"))
		cpu->stepping = number_in(value);
	else if (!strcmp(key, "CPU implementer"))
		cpu->implementer = number_in(value);
	else if (!strcmp(key, "CPU part"))
		cpu->part = number_in(value);
	else if (!strcmp(key, "revision"))
		cpu->pvr_version = pvr_version_in(value);
	else if (!strcmp(key, "cpu MHz"))
		cpu->nominal_khz = (uint64_t)(MAX(number_in(value), 0)) * 1000;
	else if (!strcmp(key, "flags"))
		cpu->is_virtual = strstr(value, "hypervisor");
}

/* cpuinfo's "cpu MHz" is the current clock, except where nothing scales it. */
static uint64_t nominal_khz(const struct cpu_identity *cpu, const struct sysroot *root)
{
	struct stat status;
	long number;

	if (!sysroot_number(root, &number, FIRST_CPU "/cpufreq/base_frequency") && number > 0)
		return (uint64_t)number;
	if (!sysroot_number(root, &number, FIRST_CPU "/acpi_cppc/nominal_freq") && number > 0)
		return (uint64_t)number * 1000;
	if (cpu_name_khz(cpu->name))
		return cpu_name_khz(cpu->name);
	return sysroot_stat(root, &status, FIRST_CPU "/cpufreq") < 0 ? cpu->nominal_khz : 0;
}

uint64_t cpu_name_khz(const char *name)
{
	const char *rated = strstr(name, "@ ");
	double ghz = rated && strstr(rated, "GHz") ? strtod(rated + 1, NULL) : 0;

	return ghz > 0 && ghz < 1000 ? (uint64_t)(ghz * 1e6 + 0.5) : 0;
}

void cpu_identity_read(struct cpu_identity *cpu, const struct sysroot *root)
{
	FILE *file = sysroot_stream(root, "proc/cpuinfo");
	int processors = 0;
	char *line = NULL;
	size_t size = 0;

	*cpu = (struct cpu_identity)UNKNOWN_CPU;
	if (!file)
		return;
	while (processors < 2 && sysroot_next_line(file, &line, &size)) {
		char *value = line;
		const char *key = trim(strsep(&value, ":"));

		processors += !strcmp(key, "processor");
		if (value)
			take_field(cpu, key, trim(value));
	}
	free(line);
	fclose(file);
	cpu->nominal_khz = nominal_khz(cpu, root);
	/* Only x86 has a family, and the flag. */
	if (cpu->family < 0)
		cpu->is_virtual = hypervisor_is_named_by_firmware(root);
}
