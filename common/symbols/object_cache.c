#include "object_cache.h"

#include "base/clock.h"
#include "base/log.h"
#include "elf_file.h"
#include "host/task.h"
#include "mapped_file.h"
#include "safe_open.h"
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#define HASH_SEED 0xcbf29ce484222325ULL

/* Hashed and compared as bytes, so without padding. */
struct file_key {
	uint64_t device, inode, size, modified_ns, changed_ns;
	/* Zero for our own. A debug file planted in one root must not name another's code. */
	uint64_t root_device, root_inode, mount_namespace;
};

enum load_state {
	LOAD_DUE,
	LOAD_DONE, /* or failed for good */
	LOAD_AFTER_TRIM,
	LOAD_WHEN_ROOM
};

struct cached_file {
	struct file_key key;
	struct object object;
	enum load_state parts[OBJECT_PARTS];
	char *path;		/* of its first mapping, beside which its debug file may be */
	bool was_read_for_good; /* before it was let go, so its tables need no file */
	bool is_used;
};

struct binding {
	pid_t pid;
	uint64_t inode;
	struct cached_file *file; /* NULL if none was found */
	bool has_only_tables;	  /* its file was read for good, and cannot be opened again */
	bool is_stale; /* it lost its file, and a new search could find only a wrong one */
	bool is_used;
};

/* FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3ULL;
	return hash;
}

static uint64_t hash_number(uint64_t hash, uint64_t number)
{
	return hash_bytes(hash, &number, sizeof(number));
}

/* A 32-bit process has another one, and no address this high. */
static bool is_our_vdso(const struct object_cache *cache, const struct maps_entry *mapping)
{
	return cache->root->is_host && !mapping->inode && mapping->start > UINT32_MAX &&
	       !strcmp(mapping->name, "[vdso]");
}

static void key_by_root(struct file_key *key, const struct sysroot *root, pid_t pid)
{
	struct stat directory, own_directory, mounts = { 0 }, own_mounts = { 0 };
	pid_t id = task_live_id(root, pid);

	if (sysroot_stat(root, &directory, "proc/%d/root", id) || fstat(root->fd, &own_directory))
		return;
	sysroot_stat(root, &mounts, "proc/%d/ns/mnt", id);
	sysroot_stat(root, &own_mounts, "proc/self/ns/mnt");
	if (directory.st_dev == own_directory.st_dev && directory.st_ino == own_directory.st_ino &&
	    mounts.st_ino == own_mounts.st_ino)
		return;
	key->root_device = directory.st_dev;
	key->root_inode = directory.st_ino;
	key->mount_namespace = mounts.st_ino;
}

static struct cached_file *file_for(struct object_cache *cache, const struct file_key *key)
{
	uint64_t id = hash_bytes(HASH_SEED, key, sizeof(*key));
	struct cached_file *file = idmap_get(&cache->files, id);

	if (file)
		return memcmp(&file->key, key, sizeof(*key)) ? NULL : file;
	if (cache->files.count >= MAX_OBJECTS)
		return NULL;
	file = idmap_put_new(&cache->files, id, sizeof(*file));
	file->key = *key;
	return file;
}

/* The vDSO's key is all zero. */
static struct cached_file *open_file(struct object_cache *cache, pid_t pid,
				     const struct maps_entry *mapping)
{
	int fd = mapping->inode ? mapped_file_open(cache->root, pid, mapping)
				: mapped_file_open_vdso();
	struct file_key key = { 0 };
	struct cached_file *file;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || !elf_file_is_plausible(fd)) {
		close_if_open(fd);
		return NULL;
	}
	if (mapping->inode) {
		key = (struct file_key){ status.st_dev, status.st_ino, (uint64_t)status.st_size,
					 ns_of(status.st_mtim), ns_of(status.st_ctim) };
		key_by_root(&key, cache->root, pid);
	}
	file = file_for(cache, &key);
	if (file && !file->path)
		file->path = estrdup(mapping->name);
	/* Once the process has gone, these cannot be opened again. */
	if (file)
		held_files_put(cache->held, file, fd, pid, !status.st_nlink || key.root_inode);
	else
		close(fd);
	return file;
}

/* Not by ctime, which deleting the file changes too. */
static bool is_unchanged(const struct cached_file *file, int fd)
{
	struct stat status;

	return !file->key.inode ||
	       (!fstat(fd, &status) && (uint64_t)status.st_size == file->key.size &&
		ns_of(status.st_mtim) == file->key.modified_ns);
}

/* The name counts too, because the subvolumes of a btrfs repeat inode numbers. */
static uint64_t binding_id(pid_t pid, const struct maps_entry *mapping)
{
	const char *deleted = strstr(mapping->name, " (deleted)");
	uint64_t hash = hash_number(HASH_SEED, (uint64_t)pid);

	hash = hash_number(hash_number(hash, mapping->device), mapping->inode);
	return hash_bytes(hash, mapping->name,
			  deleted ? (size_t)(deleted - mapping->name) : strlen(mapping->name));
}

/* *@is_new says whether its file is still to be looked for. */
static struct binding *binding_for(struct object_cache *cache, pid_t pid,
				   const struct maps_entry *mapping, bool *is_new)
{
	uint64_t id = binding_id(pid, mapping);
	struct binding *binding = idmap_get(&cache->bindings, id);

	*is_new = !binding;
	if (binding)
		return binding->pid == pid && binding->inode == mapping->inode ? binding : NULL;
	if (cache->bindings.count >= MAX_BINDINGS)
		return NULL;
	binding = idmap_put_new(&cache->bindings, id, sizeof(*binding));
	*binding = (struct binding){ .pid = pid, .inode = mapping->inode };
	return binding;
}

static bool is_same_version(const struct file_key *a, const struct file_key *b)
{
	return a->inode == b->inode && a->size == b->size && a->modified_ns == b->modified_ns;
}

/* For a file that we let go of or that has been rewritten. */
static struct cached_file *reopen_file(struct object_cache *cache, pid_t pid,
				       const struct maps_entry *mapping,
				       const struct cached_file *before)
{
	struct cached_file *file = open_file(cache, pid, mapping);

	/* A process that has gone cannot have mapped the new version. */
	if (file && !is_same_version(&file->key, &before->key) && process_is_gone(cache->root, pid))
		return NULL;
	return file;
}

/* The file behind @mapping, held open, or NULL. */
static struct cached_file *find_file(struct object_cache *cache, pid_t pid,
				     const struct maps_entry *mapping)
{
	struct binding *binding;
	bool is_new;

	if (mapping->inode ? mapping->is_shared && !mapping->is_executable
			   : !is_our_vdso(cache, mapping))
		return NULL;
	binding = binding_for(cache, pid, mapping, &is_new);
	if (!binding)
		return NULL;
	if (is_new) {
		binding->file = open_file(cache, pid, mapping);
	} else if (binding->file &&
		   !(binding->has_only_tables && process_is_gone(cache->root, pid))) {
		int fd = held_files_get(cache->held, binding->file);

		if (fd < 0 || !is_unchanged(binding->file, fd)) {
			struct cached_file *old = binding->file;
			bool is_gone = process_is_gone(cache->root, pid);

			binding->file = reopen_file(cache, pid, mapping, old);
			binding->has_only_tables =
				!binding->file && fd < 0 && is_gone && old->was_read_for_good;
			if (binding->has_only_tables)
				binding->file = old;
			binding->is_stale = !binding->file && is_gone;
		} else {
			held_files_set_user(cache->held, binding->file, pid);
		}
	}
	binding->is_used = true;
	if (binding->file)
		binding->file->is_used = true;
	return binding->file;
}

bool object_cache_retain(struct object_cache *cache, pid_t pid, const struct maps_entry *mapping)
{
	return find_file(cache, pid, mapping);
}

static bool has_our_root_directory(const struct object_cache *cache, const struct file_key *key)
{
	struct stat own;

	return !fstat(cache->root->fd, &own) && own.st_dev == key->root_device &&
	       own.st_ino == key->root_inode;
}

/* The process chooses the build id, so it must not send us outside its own root. */
static int open_debug_root(const struct object_cache *cache, pid_t pid, const struct file_key *key)
{
	if (key->root_inode) {
		int handle = handle_of_process(cache->root, pid, "root");

		/* A service that only had private mounts keeps its names after it has gone. */
		if (handle >= 0 || !has_our_root_directory(cache, key))
			return handle;
	}
	return handle_in_root(cache->root->fd, "/", LINK_FOLLOW);
}

static struct object_source open_source(struct object_cache *cache, pid_t pid, const char *path,
					const struct cached_file *file)
{
	return (struct object_source){
		.root = cache->root,
		.fd = held_files_get(cache->held, file),
		.debug_root = open_debug_root(cache, pid, &file->key),
		.download = object_open_download(&file->object, cache->downloads),
		.path = path,
	};
}

static void load_part(struct object_cache *cache, pid_t pid, const char *path,
		      struct cached_file *file, enum object_part part)
{
	struct object_source source = open_source(cache, pid, path, file);
	size_t others = cache->bytes - object_bytes(&file->object);
	int rc = object_load(&file->object, part, &source, excess(MAX_OBJECTS_BYTES, cache->bytes));

	object_source_close(&source);
	/* It may be half of one version and half of another. */
	if (!is_unchanged(file, source.fd))
		object_free(&file->object);
	cache->bytes = others + object_bytes(&file->object);
	if (rc == -ENOSPC)
		file->parts[part] = LOAD_WHEN_ROOM;
	else if (rc == -EAGAIN || rc == -EMFILE || rc == -ENOMEM) /* from fork() or socketpair() */
		file->parts[part] = LOAD_AFTER_TRIM;
	else
		file->parts[part] = LOAD_DONE;
	if (rc)
		log_write(LOG_DETAIL, "no %s from inode %llu of PID %d: %s",
			  part == OBJECT_LINES ? "lines" : "symbols",
			  (unsigned long long)file->key.inode, pid, strerror(-rc));
}

const struct object *object_cache_get(struct object_cache *cache, pid_t pid,
				      const struct maps_entry *mapping, bool with_lines)
{
	struct cached_file *file = find_file(cache, pid, mapping);

	if (!file)
		return NULL;
	if (held_files_get(cache->held, file) < 0)
		return &file->object;
	if (file->parts[OBJECT_SYMBOLS] == LOAD_DUE)
		load_part(cache, pid, mapping->name, file, OBJECT_SYMBOLS);
	if (object_gets_download(&file->object, cache->downloads)) {
		cache->bytes -= object_bytes(&file->object);
		object_free(&file->object);
		file->parts[OBJECT_LINES] = LOAD_DUE;
		load_part(cache, pid, mapping->name, file, OBJECT_SYMBOLS);
	}
	if (with_lines && file->object.functions.count && file->parts[OBJECT_LINES] == LOAD_DUE)
		load_part(cache, pid, mapping->name, file, OBJECT_LINES);
	return &file->object;
}

const struct answer *object_cache_ask(struct object_cache *cache, pid_t pid,
				      const struct maps_entry *mapping, struct query query)
{
	struct cached_file *file = find_file(cache, pid, mapping);
	const struct answer *answer = NULL;

	if (file && helpers_ask(cache->helpers, &file->object, NULL, query, &answer) == -ESRCH &&
	    held_files_get(cache->held, file) >= 0) {
		struct object_source source = open_source(cache, pid, mapping->name, file);

		helpers_ask(cache->helpers, &file->object, &source, query, &answer);
		object_source_close(&source);
	}
	return answer;
}

/* It may not be there to open again. */
static void read_for_good(struct object_cache *cache, struct cached_file *file,
			  const struct held_file *slot, enum kept_names kept)
{
	if (file->parts[OBJECT_SYMBOLS] == LOAD_DUE)
		load_part(cache, slot->user, file->path, file, OBJECT_SYMBOLS);
	if (kept == KEEP_SYMBOLS_AND_LINES && file->parts[OBJECT_LINES] == LOAD_DUE &&
	    file->object.functions.count && symbols_have_source_lines())
		load_part(cache, slot->user, file->path, file, OBJECT_LINES);
	file->was_read_for_good =
		file->parts[OBJECT_SYMBOLS] == LOAD_DONE && is_unchanged(file, slot->fd);
}

void object_cache_let_go(struct object_cache *cache, enum kept_names kept)
{
	struct cached_file *file;
	struct stat root = { 0 };

	fstat(cache->root->fd, &root);
	idmap_for_each(file, &cache->files) {
		/* Nobody unmounts our root, and a program there may be deleted after its run. */
		bool may_stay = !file->key.inode ||
				(file->key.device == root.st_dev && !file->key.root_inode);
		const struct held_file *slot =
			may_stay ? NULL : held_files_find_orphan(cache->held, file);

		if (slot && kept != KEEP_NOTHING)
			read_for_good(cache, file, slot, kept);
		if (slot)
			held_files_drop(cache->held, file);
		if (held_files_get(cache->held, file) < 0)
			helpers_end_for(cache->helpers, &file->object);
	}
}

/* A search that failed is forgotten too, to be tried again. */
static bool release_binding(void *value, void *context)
{
	struct binding *binding = value;

	(void)context;
	if (binding->is_used && (binding->file || binding->is_stale)) {
		binding->is_used = false;
		return false;
	}
	free(binding);
	return true;
}

static void free_file(struct object_cache *cache, struct cached_file *file)
{
	cache->bytes -= object_bytes(&file->object);
	held_files_drop(cache->held, file);
	helpers_end_for(cache->helpers, &file->object);
	object_free(&file->object);
	free(file->path);
	free(file);
}

static bool release_file(void *value, void *context)
{
	struct cached_file *file = value;

	if (file->is_used) {
		file->is_used = false;
		return false;
	}
	free_file(context, file);
	return true;
}

void object_cache_trim(struct object_cache *cache)
{
	size_t bytes_before = cache->bytes;
	struct cached_file *file;

	/* A binding in use has marked its file, so none is left pointing at a freed one. */
	idmap_sweep(&cache->bindings, release_binding, NULL);
	idmap_sweep(&cache->files, release_file, cache);
	idmap_for_each(file, &cache->files)
		for (size_t part = 0; part < OBJECT_PARTS; part++)
			if (file->parts[part] == LOAD_AFTER_TRIM ||
			    (file->parts[part] == LOAD_WHEN_ROOM && cache->bytes < bytes_before))
				file->parts[part] = LOAD_DUE;
	/* A table that is loaded again rarely fits its old hole, and would be resident twice. */
	if (cache->bytes < bytes_before)
		malloc_trim(0);
}

void object_cache_free(struct object_cache *cache)
{
	struct cached_file *file;

	idmap_for_each(file, &cache->files)
		free_file(cache, file);
	idmap_free(&cache->files);
	idmap_free_all(&cache->bindings);
}
