#include "names.h"

#include "frame/frame.h"
#include "frame/request.h"

enum {
	MISC_BUILD_ID_HAS_SIZE = 1 << 15,
	BUILD_ID_FIELD_BYTES = 24,
	MD5_BYTES = 16,
};

/* The device of a mapping whose inode stands for its build id. */
#define BUILD_ID_DEVICE ((dev_t)-1)

struct mapped_file {
	char build_id[2 * RECORD_BUILD_ID_BYTES + 1]; /* in hexadecimal; "" if unknown */
	uint64_t inode;
	bool is_ambiguous; /* its path has stood for several files, but perf keeps one id for it */
};

/* Sets *@file, to NULL past the limit. Returns 0 or -ENOMEM. */
static int file_for(struct names *names, uint64_t key, struct mapped_file **file)
{
	*file = idmap_get(&names->files, key);
	if (*file)
		return 0;
	if (names->files.count == MAX_MAPPED_FILES) {
		limit_passed(&names->passed, MAX_MAPPED_FILES, "mapped files");
		return 0;
	}
	*file = idmap_put_new(&names->files, key, sizeof(**file));
	return *file ? 0 : -ENOMEM;
}

static struct mapped_file file_with_id(const uint8_t *id, size_t size)
{
	struct mapped_file file = { 0 };

	for (size_t i = 0; i < MIN(size, RECORD_BUILD_ID_BYTES); i++)
		snprintf(file.build_id + 2 * i, 3, "%02x", id[i]);
	return file;
}

static int remember(struct names *names, uint64_t key, const struct mapped_file *seen)
{
	struct mapped_file *file;
	int rc = file_for(names, key, &file);

	if (!file)
		return rc;
	if (*seen->build_id) {
		file->is_ambiguous |=
			*file->build_id && strcmp(file->build_id, seen->build_id) != 0;
		memcpy(file->build_id, seen->build_id, sizeof(file->build_id));
	}
	if (seen->inode) {
		file->is_ambiguous |= file->inode && file->inode != seen->inode;
		file->inode = seen->inode;
	}
	return 0;
}

/* Before perf 5.11, a shorter id was filled up with zeros. */
static size_t size_of_id(const uint8_t *field, uint16_t misc)
{
	static const uint8_t zeros[RECORD_BUILD_ID_BYTES - MD5_BYTES];

	if (misc & MISC_BUILD_ID_HAS_SIZE)
		return field[RECORD_BUILD_ID_BYTES];
	return memcmp(field + MD5_BYTES, zeros, sizeof(zeros)) ? RECORD_BUILD_ID_BYTES : MD5_BYTES;
}

/* A record's header, a PID, the id and the path. */
static int take_build_id(struct names *names, struct scan *records)
{
	size_t start = records->left, size;
	struct mapped_file file;
	const uint8_t *id;
	const char *path;
	uint16_t misc;

	scan_u32(records);
	misc = (uint16_t)scan_number(records, sizeof(uint16_t));
	size = scan_number(records, sizeof(uint16_t));
	scan_u32(records);
	id = scan_take(records, BUILD_ID_FIELD_BYTES);
	path = scan_text(records, excess(size, start - records->left));
	if (!id || records->overran)
		return -EBADMSG;
	if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return 0;
	file = file_with_id(id, size_of_id(id, misc));
	return remember(names, hash_text(0, path), &file);
}

int names_take_build_ids(struct names *names, struct scan *records)
{
	int rc = 0;

	while (!rc && records->left)
		rc = take_build_id(names, records);
	return rc;
}

int names_take_mapping(struct names *names, struct record *record)
{
	struct maps_entry *mapping = &record->mapping;
	struct mapped_file file = file_with_id(record->build_id, record->build_id_size);

	if (*file.build_id) {
		mapping->device = BUILD_ID_DEVICE;
		mapping->inode = hash_text(1, file.build_id);
		return remember(names, mapping->inode, &file);
	}
	if (*mapping->name != '/')
		return 0;
	file.inode = mapping->inode;
	mapping->inode = mapping->inode ?: hash_text(0, mapping->name);
	return remember(names, hash_text(0, mapping->name), &file);
}

static const char *build_id_of(const struct names *names, const struct profile_area *area)
{
	const struct mapped_file *file;

	if (area->key.kind != AREA_MAPPING || !area->name)
		return NULL;
	file = idmap_get(&names->files,
			 area->device == BUILD_ID_DEVICE ? area->inode : hash_text(0, area->name));
	return file && *file->build_id && !file->is_ambiguous ? file->build_id : NULL;
}

static int open_symbols(struct names *names, struct error *err)
{
	int rc = sysroot_open(&names->root, NULL, err);

	if (rc < 0)
		return rc;
	names->symbols = symbols_open(&names->root);
	if (names->symbols)
		return 0;
	sysroot_close(&names->root);
	return error_no_memory(err);
}

static int name_location(struct names *names, const struct profile_area *area,
			 struct profile_location *location, struct error *err)
{
	const char *build_id = build_id_of(names, area);
	struct maps_entry mapping = profile_area_mapping(area);
	struct symbol symbol;
	int rc = build_id && !names->symbols ? open_symbols(names, err) : 0;

	location->was_looked_up = true;
	if (rc < 0 || !build_id)
		return rc;
	if (location->key.caller == DATA_LOCATION
		    ? !symbols_find_recorded_variable(names->symbols, build_id, &mapping,
						      location->key.address, &symbol)
		    : !symbols_find_recorded_code(names->symbols, build_id, &mapping,
						  location->key.address, &symbol))
		return 0;
	location->name_offset = symbol.offset;
	if (frame_set_text(&location->name, symbol.name) < 0 ||
	    frame_set_text(&location->source, symbol.source) < 0)
		return error_no_memory(err);
	return 0;
}

int names_look_up(struct names *names, struct profile *profile, unsigned int needs,
		  struct error *err)
{
	int rc = 0;

	array_for_each(location, &profile->locations)
		if (!rc && (needs & NEED_CODE_NAMES || location->key.caller == DATA_LOCATION))
			rc = name_location(names, &profile->areas.items[location->key.area],
					   location, err);
	return rc;
}

void names_free(struct names *names)
{
	idmap_free_all(&names->files);
	if (!names->symbols)
		return;
	symbols_close(names->symbols);
	sysroot_close(&names->root);
}
