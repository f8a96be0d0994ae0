#include "scene.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

int scene_set_up(void **state)
{
	struct scene *scene = calloc(1, sizeof(*scene));
	struct error err;

	*state = scene;
	if (!scene || fixture_set_up((void **)&scene->fixture) ||
	    sysroot_open(&scene->host, NULL, &err))
		return -1;
	scene_reopen(scene, &scene->host);
	return symlinkat("/proc", scene->fixture->root.fd, "proc");
}

int scene_tear_down(void **state)
{
	struct scene *scene = *state;

	scene_stop(scene);
	scene_unload(scene);
	symbols_close(scene->symbols);
	sysroot_close(&scene->host);
	fixture_tear_down((void **)&scene->fixture);
	free(scene);
	return 0;
}

void scene_reopen(struct scene *scene, const struct sysroot *root)
{
	symbols_close(scene->symbols);
	scene->symbols = symbols_open(root);
	assert_non_null(scene->symbols);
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

struct path scene_path(const struct scene *scene, const char *name)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "%s/%s", scene->fixture->directory, name);
	return path;
}

struct path scene_vacate(const struct scene *scene, const char *name)
{
	struct path path = scene_path(scene, name);

	remove(path.text);
	fixture_write(scene->fixture, name, "%s", "");
	assert_int_equal(remove(path.text), 0);
	return path;
}

struct path scene_copy(const struct scene *scene, const char *sample, const char *name)
{
	struct path from = sample_path(sample), to = scene_path(scene, name);
	int in = open(from.text, O_RDONLY), out;

	fixture_write(scene->fixture, name, "%s", "");
	out = open(to.text, O_WRONLY);
	assert_true(sendfile(out, in, NULL, INT_MAX) > 0);
	assert_int_equal(fchmod(out, 0755), 0);
	close(in);
	close(out);
	return to;
}

void scene_start(struct scene *scene, struct launch launch)
{
	int input[2], output[2];
	ssize_t length;

	assert_int_equal(pipe2(input, O_CLOEXEC), 0);
	assert_int_equal(pipe2(output, O_CLOEXEC), 0);
	scene->target = fork();
	assert_true(scene->target >= 0);
	if (!scene->target) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		if (!launch.prepare || launch.prepare(scene))
			execl(launch.program, "target", launch.plugin, launch.root, NULL);
		_exit(1);
	}
	close(input[0]);
	close(output[1]);
	scene->target_input = input[1];
	scene->told[0] = '\n';
	length = read(output[0], scene->told + 1, sizeof(scene->told) - 2);
	close(output[0]);
	if (length <= 0 && (launch.root || launch.prepare))
		skip();
	assert_true(length > 0);
	scene->told[length + 1] = '\0';
}

void scene_stop(struct scene *scene)
{
	if (scene->target <= 0)
		return;
	close(scene->target_input);
	waitpid(scene->target, NULL, 0);
	scene->target = 0;
}

uint64_t scene_told(const struct scene *scene, const char *key)
{
	char label[64];
	const char *line;

	snprintf(label, sizeof(label), "\n%s ", key);
	line = strstr(scene->told, label);
	assert_non_null(line);
	return line ? strtoull(line + strlen(label), NULL, 16) : 0;
}

struct place scene_place(const struct scene *scene, const char *key)
{
	return place_of(scene, scene->target, scene_told(scene, key));
}

struct place scene_load(struct scene *scene, const char *path)
{
	typedef int (*hidden_fn)(void);
	hidden_fn (*entry)(void);

	scene_unload(scene);
	scene->plugin = dlopen(path, RTLD_NOW);
	assert_non_null(scene->plugin);
	entry = dlsym(scene->plugin, "plugin_entry");
	scene->plugin_line = (uint64_t)entry()();
	return place_of(scene, getpid(), (uintptr_t)entry());
}

void scene_unload(struct scene *scene)
{
	if (scene->plugin)
		dlclose(scene->plugin);
	scene->plugin = NULL;
}

struct place scene_adopt(struct scene *scene, struct place place, const char *root)
{
	size_t prefix = strlen(scene->fixture->directory) + strlen(root);
	struct path directory = scene_path(scene, root);
	char *name = place.mapping.name.text;
	int fixture = scene->fixture->root.fd;

	assert_int_equal(unlinkat(fixture, "proc", 0), 0);
	fixture_task(scene->fixture, (struct fake_task){ .pid = 70, .name = "adopted" });
	assert_int_equal(symlinkat("/proc/self", fixture, "proc/self"), 0);
	assert_int_equal(symlinkat("/proc/self/ns", fixture, "proc/70/ns"), 0);
	assert_int_equal(symlinkat(directory.text, fixture, "proc/70/root"), 0);
	scene_reopen(scene, &scene->fixture->root);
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

struct place place_of(const struct scene *scene, pid_t pid, uint64_t address)
{
	struct place place = { .pid = pid, .address = address };

	assert_int_equal(maps_walk(&scene->host, pid, note_mapping, &place), 0);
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

void scene_retain(const struct scene *scene, struct place place)
{
	symbols_retain(scene->symbols, place.pid, entry_of(&place));
}

static struct symbol find_code(const struct scene *scene, struct place *place, bool with_source)
{
	struct symbol symbol;

	if (symbols_find_code(scene->symbols, place->pid, entry_of(place), place->address,
			      with_source, &symbol))
		return symbol;
	return (struct symbol){ "-" };
}

const char *code_at(const struct scene *scene, struct place place)
{
	return find_code(scene, &place, false).name;
}

uint64_t offset_at(const struct scene *scene, struct place place)
{
	return find_code(scene, &place, false).offset;
}

const char *source_at(const struct scene *scene, struct place place)
{
	return find_code(scene, &place, true).source ?: "-";
}

const char *variable_at(const struct scene *scene, struct place place, uint64_t *offset)
{
	struct symbol symbol;

	if (!symbols_find_variable(scene->symbols, place.pid, entry_of(&place), place.address,
				   &symbol))
		return "-";
	*offset = symbol.offset;
	return symbol.name;
}

void assert_source(const struct scene *scene, struct place place, const char *file, uint64_t line)
{
	char expected[64] = "-";

	if (symbols_have_source_lines())
		snprintf(expected, sizeof(expected), "%s:%" PRIu64, file, line);
	assert_string_equal(source_at(scene, place), expected);
}
