#include "recorded_host.h"

#include "debug_file.h"
#include "kallsyms.h"
#include "safe_open.h"
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* By the ELF notes of the running kernel. */
static bool is_running(const struct sysroot *root, const char *build_id)
{
	int fd = sysroot_descriptor(root, "sys/kernel/notes");
	uint8_t notes[4 * KIB];
	ssize_t size = fd < 0 ? 0 : read(fd, notes, sizeof(notes));
	Elf64_Nhdr note;

	close_if_open(fd);
	for (ssize_t at = 0; at + (ssize_t)sizeof(note) <= size;) {
		const uint8_t *owner = notes + at + sizeof(note);
		struct build_id id;

		memcpy(&note, notes + at, sizeof(note));
		at += (ssize_t)(sizeof(note) + roundup((size_t)note.n_namesz, 4) +
				roundup((size_t)note.n_descsz, 4));
		if (at <= size &&
		    build_id_of_note(&id, &note, owner, owner + roundup(note.n_namesz, 4)))
			return !strcmp(id.hex, build_id);
	}
	return false;
}

static FILE *open_kallsyms(const struct sysroot *root, const char *id)
{
	const char *home = secure_getenv("HOME");
	char path[PATH_MAX];
	int fd;

	if (strlen(id) <= 2)
		return NULL;
	if (is_running(root, id))
		return sysroot_stream(root, "proc/kallsyms");
	if (!home || snprintf(path, sizeof(path), PERF_CACHE_FORMAT, home, id, id + 2,
			      "kallsyms") >= (int)sizeof(path))
		return NULL;
	fd = open_in_root(root, root->fd, path, LINK_FOLLOW);
	return fd < 0 ? NULL : memory_check(fdopen(fd, "r"));
}

const struct symbol_table *recorded_host_kernel(struct recorded_host *host,
						const struct recorded_kernel *kernel,
						uint64_t *address)
{
	if (!host->has_tried_kernel && kernel->anchor_address) {
		struct kallsyms_anchor anchor = { kernel->anchor };

		kallsyms_read(&host->kernel, open_kallsyms(host->root, kernel->build_id), &anchor);
		if (!anchor.address)
			symbol_table_free(&host->kernel);
		host->relocation = anchor.address - kernel->anchor_address;
		host->has_tried_kernel = true;
	}
	*address += host->relocation;
	return &host->kernel;
}

static bool read_jit_file(struct recorded_host *host, struct jit_map *map, const char *path)
{
	int fd = open_in_root(host->root, host->root->fd, path, LINK_REFUSE);
	struct stat status;

	/* A hard link in /tmp could be to a file that its maker may not read. */
	if (fd >= 0 && !fstat(fd, &status) && status.st_nlink == 1)
		jit_map_update(map, fd,
			       MIN(MAX_JIT_MAP_BYTES, excess(MAX_JIT_MAPS_BYTES, host->jit_bytes)));
	close_if_open(fd);
	host->jit_bytes += map->bytes;
	return map->bytes;
}

const struct jit_entry *recorded_host_find_jit(struct recorded_host *host, pid_t pid,
					       const char *dump_path, uint64_t address)
{
	struct jit_map *map = idmap_get(&host->jit_maps, (uint64_t)pid);
	char path[64];

	if (!map && host->jit_maps.count < MAX_JIT_MAPS) {
		map = idmap_put_new(&host->jit_maps, (uint64_t)pid, sizeof(*map));
		snprintf(path, sizeof(path), JIT_MAP_FORMAT, pid);
		if (!dump_path || !read_jit_file(host, map, dump_path)) {
			jit_map_clear(map);
			read_jit_file(host, map, path);
		}
	}
	return map ? jit_map_find(map, address) : NULL;
}

void recorded_host_free(struct recorded_host *host)
{
	struct jit_map *map;

	symbol_table_free(&host->kernel);
	idmap_for_each(map, &host->jit_maps)
		jit_map_clear(map);
	idmap_free_all(&host->jit_maps);
}
