#include "names.h"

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

/* NULL past the limit. */
static struct mapped_file *file_for(struct names *names, uint64_t key)
{
	struct mapped_file *file = idmap_get(&names->files, key);

	if (!file && names->files.count == MAX_MAPPED_FILES)
		limit_passed(&names->passed, MAX_MAPPED_FILES, "mapped files");
	else if (!file)
		file = idmap_put_new(&names->files, key, sizeof(*file));
	return file;
}

static struct mapped_file file_with_id(const uint8_t *id, size_t size)
{
	struct mapped_file file = { 0 };

	for (size_t i = 0; i < MIN(size, RECORD_BUILD_ID_BYTES); i++)
		snprintf(file.build_id + 2 * i, 3, "%02x", id[i]);
	return file;
}

static void remember(struct names *names, uint64_t key, const struct mapped_file *seen)
{
	struct mapped_file *file = file_for(names, key);

	if (!file)
		return;
	if (*seen->build_id) {
		file->is_ambiguous |=
			*file->build_id && strcmp(file->build_id, seen->build_id) != 0;
		memcpy(file->build_id, seen->build_id, sizeof(file->build_id));
	}
	if (seen->inode) {
		file->is_ambiguous |= file->inode && file->inode != seen->inode;
		file->inode = seen->inode;
	}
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
	remember(names, hash_text(0, path), &file);
	return 0;
}

int names_take_build_ids(struct names *names, struct scan *records)
{
	int rc = 0;

	while (!rc && records->left)
		rc = take_build_id(names, records);
	return rc;
}

void names_take_mapping(struct names *names, struct record *record)
{
	struct maps_entry *mapping = &record->mapping;
	struct mapped_file file = file_with_id(record->build_id, record->build_id_size);

	if (*file.build_id) {
		mapping->device = BUILD_ID_DEVICE;
		mapping->inode = hash_text(1, file.build_id);
		remember(names, mapping->inode, &file);
	} else if (*mapping->name == '/') {
		file.inode = mapping->inode;
		mapping->inode = mapping->inode ?: hash_text(0, mapping->name);
		remember(names, hash_text(0, mapping->name), &file);
	}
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

static void name_location(struct names *names, const char *build_id,
			  const struct profile_area *area, struct profile_location *location)
{
	struct maps_entry mapping = profile_area_mapping(area);
	uint64_t address = location->key.address;
	struct symbol symbol;
	bool is_found;

	if (location->key.caller == DATA_LOCATION)
		is_found = symbols_find_recorded_variable(names->symbols, build_id, &mapping,
							  address, &symbol);
	else
		is_found = symbols_find_recorded_code(names->symbols, build_id, &mapping, address,
						      &symbol);
	if (!is_found)
		return;
	location->name_offset = symbol.offset;
	location->name = estrdup(symbol.name);
	location->source = estrdup(symbol.source);
}

int names_look_up(struct names *names, struct profile *profile, unsigned int needs,
		  struct error *err)
{
	array_for_each(location, &profile->locations) {
		const struct profile_area *area = &profile->areas.items[location->key.area];
		const char *build_id;
		int rc;

		if (!(needs & NEED_CODE_NAMES) && location->key.caller != DATA_LOCATION)
			continue;
		location->was_looked_up = true;
		build_id = build_id_of(names, area);
		if (!build_id)
			continue;
		if (!names->symbols && (rc = sysroot_open(&names->root, NULL, err)) < 0)
			return rc;
		names->symbols = names->symbols ?: symbols_open(&names->root);
		name_location(names, build_id, area, location);
	}
	return 0;
}

void names_free(struct names *names)
{
	idmap_free_all(&names->files);
	if (!names->symbols)
		return;
	symbols_close(names->symbols);
	sysroot_close(&names->root);
}
