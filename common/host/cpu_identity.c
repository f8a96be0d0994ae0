#include "host/cpu_identity.h"

#include <ctype.h>
#include <string.h>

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
	else if (!strcmp(key, "flags"))
		cpu->is_virtual = strstr(value, "hypervisor");
}

void cpu_identity_read(struct cpu_identity *cpu, const struct sysroot *root)
{
	FILE *file = sysroot_stream(root, "proc/cpuinfo");
	int processors = 0;
	char *line = NULL;
	size_t size = 0;

	*cpu = (struct cpu_identity){
		.family = -1, .model = -1, .stepping = -1, .implementer = -1, .part = -1
	};
	if (!file)
		return;
	while (processors < 2 && getline(&line, &size, file) > 0) {
		char *value = line;
		const char *key = trim(strsep(&value, ":"));

		processors += !strcmp(key, "processor");
		if (value)
			take_field(cpu, key, trim(value));
	}
	free(line);
	fclose(file);
}
