#include "names.h"

#include "frame/request.h"

enum {
	MISC_BUILD_ID_HAS_SIZE = 1 << 15,
	BUILD_ID_FIELD_BYTES = 24,
	MD5_BYTES = 16,
	MAX_JIT_DUMPS = 4096,
};

#define KERNEL_NAME "[kernel.kallsyms]"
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
	file = file_with_id(id, size_of_id(id, misc));
	if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		remember(names, hash_text(0, path), &file);
	else if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
		 !strcmp(path, KERNEL_NAME))
		memcpy(names->kernel.build_id, file.build_id, sizeof(file.build_id));
	return 0;
}

int names_take_build_ids(struct names *names, struct scan *records)
{
	int rc = 0;

	while (!rc && records->left)
		rc = take_build_id(names, records);
	return rc;
}

/* Its name ends with that of a symbol, and its offset is that symbol's address. */
void names_take_kernel(struct names *names, struct scan body, bool is_mmap2, uint16_t misc)
{
	const uint8_t *id = NULL;
	const char *name;
	uint64_t address;

	scan_take(&body, 3 * sizeof(uint64_t)); /* the task, the start and the length */
	address = scan_u64(&body);
	if (is_mmap2)
		id = scan_take(&body, BUILD_ID_FIELD_BYTES + sizeof(uint64_t));
	name = scan_text(&body, body.left);
	if (body.overran || strncmp(name, KERNEL_NAME, strlen(KERNEL_NAME)) != 0)
		return;
	snprintf(names->kernel.anchor, sizeof(names->kernel.anchor), "%s",
		 name + strlen(KERNEL_NAME));
	names->kernel.anchor_address = address;
	if (id && misc & MISC_MMAP_BUILD_ID) {
		struct mapped_file file = file_with_id(id + sizeof(uint32_t), id[0]);

		memcpy(names->kernel.build_id, file.build_id, sizeof(file.build_id));
	}
}

void names_take_mapping(struct names *names, struct record *record)
{
	struct maps_entry *mapping = &record->mapping;
	struct mapped_file file = file_with_id(record->build_id, record->build_id_size);

	if (mapping_is_jit_dump(mapping) && names->jit_dumps.count < MAX_JIT_DUMPS) {
		free(idmap_remove(&names->jit_dumps, (uint64_t)record->pid));
		idmap_put(&names->jit_dumps, (uint64_t)record->pid, estrdup(mapping->name));
	}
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

static const char *build_id_of(const struct names *names, const struct maps_entry *mapping)
{
	const struct mapped_file *file = idmap_get(
		&names->files,
		mapping->device == BUILD_ID_DEVICE ? mapping->inode : hash_text(0, mapping->name));

	return file && *file->build_id && !file->is_ambiguous ? file->build_id : NULL;
}

static int open_symbols(struct names *names, struct error *err)
{
	int rc = names->symbols ? 0 : sysroot_open(&names->root, NULL, err);

	if (rc < 0 || names->symbols)
		return rc;
	names->symbols = symbols_open(&names->root);
	if (names->waits_for_downloads)
		symbols_wait_for_downloads(names->symbols, DOWNLOADS_WAIT_NS);
	return 0;
}

bool names_find_rule(void *context, pid_t pid, const struct maps_entry *mapping, uint64_t address,
		     struct unwind_rule *rule)
{
	struct names *names = context;
	struct mapped_address code = { pid, build_id_of(names, mapping), mapping, address };
	struct error ignored; /* the look-up of the names reports it */

	return code.build_id && !open_symbols(names, &ignored) &&
	       symbols_find_unwind_rule(names->symbols, &code, rule);
}

static bool find_symbol(struct names *names, enum area_kind kind,
			const struct mapped_address *place, bool is_data, struct symbol *symbol)
{
	if (kind == AREA_KERNEL)
		return symbols_find_recorded_kernel(names->symbols, &names->kernel, place->address,
						    symbol);
	if (kind != AREA_MAPPING)
		return false;
	if (place->build_id)
		return (is_data ? symbols_find_recorded_variable : symbols_find_recorded_code)(
			names->symbols, place->build_id, place->mapping, place->address, symbol);
	return !is_data && names->trusts_jit_files &&
	       (*place->mapping->name != '/' || place->mapping->is_shared) &&
	       symbols_find_recorded_jit(names->symbols, place->pid,
					 idmap_get(&names->jit_dumps, (uint64_t)place->pid),
					 place->address, symbol);
}

static void name_location(struct names *names, const struct profile *profile,
			  struct profile_location *location, bool wants_detail)
{
	const struct profile_area *area = &profile->areas.items[location->key.area];
	struct maps_entry mapping = profile_area_mapping(area);
	struct mapped_address place = { profile_process_key(profile, area->key.process).id,
					build_id_of(names, &mapping), &mapping,
					location->key.address };
	bool is_data = location->key.caller == DATA_LOCATION;
	struct symbol symbol;

	location->was_looked_up = true;
	if (!find_symbol(names, area->key.kind, &place, is_data, &symbol))
		return;
	location->name_offset = symbol.offset;
	location->bytes = symbol.bytes;
	location->name = estrdup(symbol.name);
	location->source = estrdup(symbol.source);
	if (wants_detail && place.build_id)
		location->detail = estrdup((is_data ? symbols_find_member : symbols_find_inlined)(
			names->symbols, &place));
}

int names_look_up(struct names *names, struct profile *profile, unsigned int needs,
		  struct error *err)
{
	int rc = profile->locations.count ? open_symbols(names, err) : 0;
	bool *details = profile_wanted_details(profile);

	for (size_t i = 0; !rc && i < profile->locations.count; i++)
		if (needs & NEED_CODE_NAMES ||
		    profile->locations.items[i].key.caller == DATA_LOCATION)
			name_location(names, profile, &profile->locations.items[i], details[i]);
	free(details);
	return rc;
}

void names_free(struct names *names)
{
	idmap_free_all(&names->files);
	idmap_free_all(&names->jit_dumps);
	if (!names->symbols)
		return;
	symbols_close(names->symbols);
	sysroot_close(&names->root);
}
