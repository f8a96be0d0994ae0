#include "recorded_cache.h"

#include "base/hash_table.h"
#include "debug_file.h"
#include "safe_open.h"
#include <limits.h>
#include <string.h>

enum place {
	PLACE_RECORDED_PATH,
	PLACE_PERF_CACHE,
	PLACE_DEBUG_DIRECTORY,
	PLACE_SERVER,
	PLACES
};

struct recorded_file {
	struct object object;
	bool was_tried[OBJECT_PARTS];
	enum place place; /* where it was found, or PLACES */
	char build_id[];
};

static int open_place(const struct recorded_cache *cache, enum place place, const char *id,
		      const char *recorded_path)
{
	const struct sysroot *root = cache->root;
	const char *home = secure_getenv("HOME");
	char path[PATH_MAX];
	int length = 0;

	if (place == PLACE_SERVER)
		return downloads_open(cache->downloads, DOWNLOAD_EXECUTABLE, id);
	if (place == PLACE_RECORDED_PATH)
		length = snprintf(path, sizeof(path), "%s", recorded_path);
	else if (place == PLACE_DEBUG_DIRECTORY)
		length = snprintf(path, sizeof(path), DEBUG_FILE_FORMAT, id, id + 2);
	else if (home)
		length = snprintf(path, sizeof(path), PERF_CACHE_FORMAT, home, id, id + 2, "elf");
	if (length <= 0 || length >= (int)sizeof(path) || *path != '/')
		return -ENOENT;
	/* The build id decides, so it does not matter where a link leads. */
	return open_in_root(root, root->fd, path, LINK_FOLLOW);
}

static bool is_unchanged(int fd, const struct stat *before)
{
	struct stat now;

	return !fstat(fd, &now) && now.st_size == before->st_size &&
	       now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

static struct object_source open_source(struct recorded_cache *cache,
					const struct recorded_file *file, const char *path, int fd)
{
	return (struct object_source){
		.root = cache->root,
		.fd = fd,
		.debug_root = handle_in_root(cache->root->fd, "/", LINK_FOLLOW),
		.download = object_open_download(&file->object, cache->downloads),
		.path = path,
		.build_id = file->build_id,
	};
}

/* @fd may be an error. */
static bool load_from(struct recorded_cache *cache, struct recorded_file *file,
		      enum object_part part, const char *path, int fd)
{
	struct object_source source;
	size_t others = cache->bytes - object_bytes(&file->object);
	struct stat status;
	int rc;

	if (fd < 0 || fstat(fd, &status) || !elf_file_is_plausible(fd))
		return false;
	source = open_source(cache, file, path, fd);
	rc = object_load(&file->object, part, &source, excess(MAX_OBJECTS_BYTES, cache->bytes));
	object_source_close(&source);
	if (!is_unchanged(fd, &status))
		object_free(&file->object);
	cache->bytes = others + object_bytes(&file->object);
	return !rc;
}

static void load_once(struct recorded_cache *cache, struct recorded_file *file,
		      enum object_part part, const char *path)
{
	bool is_done = file->was_tried[part];

	file->was_tried[part] = true;
	for (enum place place = 0; !is_done && place < PLACES; place++) {
		int fd = open_place(cache, place, file->build_id, path);

		is_done = load_from(cache, file, part, path, fd);
		if (is_done && part == OBJECT_SYMBOLS)
			file->place = place;
		close_if_open(fd);
	}
}

static struct recorded_file *file_for(struct recorded_cache *cache, const char *build_id,
				      const char *path)
{
	uint64_t id = hash_text(hash_text(0, build_id), path);
	struct recorded_file *file = idmap_get(&cache->files, id);
	size_t length = strlen(build_id);

	if (file)
		return strcmp(file->build_id, build_id) ? NULL : file;
	/* It becomes part of a path. */
	if (length <= 2 || strspn(build_id, "0123456789abcdef") != length ||
	    cache->files.count == MAX_OBJECTS)
		return NULL;
	file = idmap_put_new(&cache->files, id, sizeof(*file) + length + 1);
	memcpy(file->build_id, build_id, length + 1);
	file->place = PLACES;
	return file;
}

const struct object *recorded_cache_get(struct recorded_cache *cache, const char *build_id,
					const char *path, bool with_lines)
{
	struct recorded_file *file = file_for(cache, build_id, path);

	if (!file)
		return NULL;
	load_once(cache, file, OBJECT_SYMBOLS, path);
	if (object_gets_download(&file->object, cache->downloads)) {
		cache->bytes -= object_bytes(&file->object);
		object_free(&file->object);
		memset(file->was_tried, false, sizeof(file->was_tried));
		load_once(cache, file, OBJECT_SYMBOLS, path);
	}
	if (with_lines && file->object.functions.count)
		load_once(cache, file, OBJECT_LINES, path);
	return &file->object;
}

const struct answer *recorded_cache_ask(struct recorded_cache *cache, const char *build_id,
					const char *path, struct query query)
{
	struct recorded_file *file = file_for(cache, build_id, path);
	const struct answer *answer = NULL;
	struct object_source source;

	if (!file)
		return NULL;
	load_once(cache, file, OBJECT_SYMBOLS, path);
	if (file->place == PLACES ||
	    helpers_ask(cache->helpers, &file->object, NULL, query, &answer) != -ESRCH)
		return answer;
	source = open_source(cache, file, path, open_place(cache, file->place, build_id, path));
	helpers_ask(cache->helpers, &file->object, &source, query, &answer);
	close_if_open(source.fd);
	object_source_close(&source);
	return answer;
}

void recorded_cache_free(struct recorded_cache *cache)
{
	struct recorded_file *file;

	idmap_for_each(file, &cache->files)
		object_free(&file->object);
	idmap_free_all(&cache->files);
}
