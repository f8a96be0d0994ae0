#include "stage.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

int stage_set_up(void **state)
{
	struct stage *stage = calloc(1, sizeof(*stage));
	struct error err;

	*state = stage;
	if (!stage || fixture_set_up((void **)&stage->fixture) ||
	    sysroot_open(&stage->host, NULL, &err))
		return -1;
	stage_reopen(stage, &stage->host);
	return symlinkat("/proc", stage->fixture->root.fd, "proc");
}

int stage_tear_down(void **state)
{
	struct stage *stage = *state;

	stage_stop(stage);
	stage_unload(stage);
	symbols_close(stage->symbols);
	sysroot_close(&stage->host);
	fixture_tear_down((void **)&stage->fixture);
	free(stage);
	return 0;
}

void stage_reopen(struct stage *stage, const struct sysroot *root)
{
	symbols_close(stage->symbols);
	stage->symbols = symbols_open(root);
	assert_non_null(stage->symbols);
}

struct path sample_path(const char *name)
{
	struct path path = { "" };
	char *slash;

	assert_true(readlink("/proc/self/exe", path.text, sizeof(path.text) - 1) > 0);
	slash = strrchr(path.text, '/');
	snprintf(slash, sizeof(path.text) - (size_t)(slash - path.text), "/samples/%s", name);
	return path;
}

struct path stage_path(const struct stage *stage, const char *name)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "%s/%s", stage->fixture->directory, name);
	return path;
}

struct path stage_vacate(const struct stage *stage, const char *name)
{
	struct path path = stage_path(stage, name);

	remove(path.text);
	fixture_write(stage->fixture, name, "%s", "");
	assert_int_equal(remove(path.text), 0);
	return path;
}

struct path stage_copy(const struct stage *stage, const char *sample, const char *name)
{
	struct path from = sample_path(sample), to = stage_path(stage, name);
	int in = open(from.text, O_RDONLY), out;

	fixture_write(stage->fixture, name, "%s", "");
	out = open(to.text, O_WRONLY);
	assert_true(sendfile(out, in, NULL, INT_MAX) > 0);
	assert_int_equal(fchmod(out, 0755), 0);
	close(in);
	close(out);
	return to;
}

void stage_start(struct stage *stage, struct launch launch)
{
	int input[2], output[2];
	ssize_t length;

	assert_int_equal(pipe2(input, O_CLOEXEC), 0);
	assert_int_equal(pipe2(output, O_CLOEXEC), 0);
	stage->target = fork();
	assert_true(stage->target >= 0);
	if (!stage->target) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		if (!launch.prepare || launch.prepare(stage))
			execl(launch.program, "target", launch.plugin, launch.root, NULL);
		_exit(1);
	}
	close(input[0]);
	close(output[1]);
	stage->target_input = input[1];
	stage->told[0] = '\n';
	length = read(output[0], stage->told + 1, sizeof(stage->told) - 2);
	close(output[0]);
	if (length <= 0 && (launch.root || launch.prepare))
		skip();
	assert_true(length > 0);
	stage->told[length + 1] = '\0';
}

void stage_stop(struct stage *stage)
{
	if (stage->target <= 0)
		return;
	close(stage->target_input);
	waitpid(stage->target, NULL, 0);
	stage->target = 0;
}

uint64_t stage_told(const struct stage *stage, const char *key)
{
	char label[64];
	const char *line;

	snprintf(label, sizeof(label), "\n%s ", key);
	line = strstr(stage->told, label);
	assert_non_null(line);
	return line ? strtoull(line + strlen(label), NULL, 16) : 0;
}

struct place stage_place(const struct stage *stage, const char *key)
{
	return place_of(stage, stage->target, stage_told(stage, key));
}

struct place stage_load(struct stage *stage, const char *path)
{
	typedef int (*hidden_fn)(void);
	hidden_fn (*entry)(void);

	stage_unload(stage);
	stage->plugin = dlopen(path, RTLD_NOW);
	assert_non_null(stage->plugin);
	entry = dlsym(stage->plugin, "plugin_entry");
	stage->plugin_line = (uint64_t)entry()();
	return place_of(stage, getpid(), (uintptr_t)entry());
}

void stage_unload(struct stage *stage)
{
	if (stage->plugin)
		dlclose(stage->plugin);
	stage->plugin = NULL;
}

struct place stage_adopt(struct stage *stage, struct place place, const char *root)
{
	size_t prefix = strlen(stage->fixture->directory) + strlen(root);
	struct path directory = stage_path(stage, root);
	char *name = place.mapping.name.text;
	int fixture = stage->fixture->root.fd;

	assert_int_equal(unlinkat(fixture, "proc", 0), 0);
	fixture_task(stage->fixture, (struct fake_task){ .pid = 70, .name = "adopted" });
	assert_int_equal(symlinkat("/proc/self", fixture, "proc/self"), 0);
	assert_int_equal(symlinkat("/proc/self/ns", fixture, "proc/70/ns"), 0);
	assert_int_equal(symlinkat(directory.text, fixture, "proc/70/root"), 0);
	stage_reopen(stage, &stage->fixture->root);
	memmove(name, name + prefix, strlen(name + prefix) + 1);
	place.pid = 70;
	return place;
}

static int note_mapping(const struct maps_entry *entry, void *context)
{
	struct place *place = context;

	if (entry->start <= place->address && (entry->inode || !strcmp(entry->name, "[vdso]"))) {
		place->mapping.entry = *entry;
		snprintf(place->mapping.name.text, sizeof(struct path), "%s", entry->name);
	}
	return 0;
}

struct place place_of(const struct stage *stage, pid_t pid, uint64_t address)
{
	struct place place = { .pid = pid, .address = address };

	assert_int_equal(maps_walk(&stage->host, pid, note_mapping, &place), 0);
	assert_true(place.mapping.entry.end);
	return place;
}

struct place place_in_file(struct place place, const char *path)
{
	struct stat status;

	assert_int_equal(lstat(path, &status), 0);
	place.mapping.entry.inode = status.st_ino;
	snprintf(place.mapping.name.text, sizeof(struct path), "%s", path);
	return place;
}

struct place place_by_name(struct place place)
{
	place.mapping.entry.end--;
	return place;
}

static const struct maps_entry *entry_of(struct place *place)
{
	place->mapping.entry.name = place->mapping.name.text;
	return &place->mapping.entry;
}

void stage_retain(const struct stage *stage, struct place place)
{
	symbols_retain(stage->symbols, place.pid, entry_of(&place));
}

static struct symbol find_code(const struct stage *stage, struct place *place, bool with_source)
{
	struct symbol symbol;

	if (symbols_find_code(stage->symbols, place->pid, entry_of(place), place->address,
			      with_source, &symbol))
		return symbol;
	return (struct symbol){ "-" };
}

const char *code_at(const struct stage *stage, struct place place)
{
	return find_code(stage, &place, false).name ?: "-";
}

uint64_t offset_at(const struct stage *stage, struct place place)
{
	return find_code(stage, &place, false).offset;
}

const char *source_at(const struct stage *stage, struct place place)
{
	return find_code(stage, &place, true).source ?: "-";
}

const char *variable_at(const struct stage *stage, struct place place, uint64_t *offset)
{
	struct symbol symbol;

	if (!symbols_find_variable(stage->symbols, place.pid, entry_of(&place), place.address,
				   &symbol))
		return "-";
	*offset = symbol.offset;
	return symbol.name;
}

void assert_source(const struct stage *stage, struct place place, const char *file, uint64_t line)
{
	char expected[64] = "-";

	if (symbols_have_source_lines())
		snprintf(expected, sizeof(expected), "%s:%" PRIu64, file, line);
	assert_string_equal(source_at(stage, place), expected);
}
