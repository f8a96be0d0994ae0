#include "debug_file.h"

#include "elf_file.h"
#include "safe_open.h"
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>
#ifdef HAVE_LZMA
#include <lzma.h>
#endif

struct debug_search {
	const struct sysroot *root;
	GElf_Word type; /* and name, of the section that is wanted */
	const char *name;
	struct build_id id; /* empty if the file has none, and then the checksum decides */
	uint32_t checksum;
};

/* The CRC-32 of .gnu_debuglink. */
static uint32_t checksum_of(int fd)
{
	uint32_t table[256], sum = UINT32_MAX;
	uint8_t bytes[16 * KIB];
	ssize_t length;

	for (uint32_t i = 0; i < COUNT_OF(table); i++) {
		table[i] = i;
		for (int bit = 0; bit < 8; bit++)
			table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
	}
	for (off_t at = 0; (length = pread(fd, bytes, sizeof(bytes), at)) > 0; at += length)
		for (ssize_t i = 0; i < length; i++)
			sum = sum >> 8 ^ table[(sum ^ bytes[i]) & 0xff];
	return ~sum;
}

/* Takes @fd, which may be an error. */
static Elf *try_descriptor(const struct debug_search *search, int fd)
{
	Elf *debug = fd < 0 ? NULL : elf_file_begin(fd);

	if (debug && elf_file_section(debug, search->type, search->name) &&
	    (*search->id.hex ? elf_file_has_build_id(debug, search->id.hex)
			     : checksum_of(fd) == search->checksum))
		return debug;
	elf_end(debug);
	close_if_open(fd);
	return NULL;
}

__attribute__((format(printf, 3, 4))) static Elf *try_path(const struct debug_search *search,
							   int directory, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (directory < 0 || length >= (int)sizeof(path))
		return NULL;
	/* Some distributions keep only links there. */
	return try_descriptor(search, open_in_root(search->root, directory, path, LINK_FOLLOW));
}

/* The section holds a file's name, and in its last word that file's checksum. */
static Elf *try_debug_link(struct debug_search *search, Elf *elf,
			   const struct object_source *source)
{
	const Elf_Data *link =
		elf_rawdata(elf_file_section(elf, SHT_PROGBITS, ".gnu_debuglink"), NULL);
	const char *path = source->path ?: "", *name;
	int root = source->debug_root, length = (int)(basename(path) - path);

	if (!length || !link || !link->d_buf || link->d_size <= sizeof(search->checksum) ||
	    !memchr(link->d_buf, '\0', link->d_size) || strchr(link->d_buf, '/'))
		return NULL;
	name = link->d_buf;
	memcpy(&search->checksum, name + link->d_size - sizeof(search->checksum),
	       sizeof(search->checksum));
	return try_path(search, root, "%.*s%s", length, path, name)
		?: try_path(search, root, "%.*s.debug/%s", length, path, name)
		?: try_path(search, root, "/usr/lib/debug%.*s%s", length, path, name);
}

static Elf *try_build_id(const struct debug_search *search, const struct object_source *source)
{
	const char *id = search->id.hex, *home = secure_getenv("HOME");
	Elf *debug = try_path(search, source->debug_root, DEBUG_FILE_FORMAT, id, id + 2);

	if (!debug && home)
		debug = try_path(search, search->root->fd, PERF_CACHE_FORMAT, home, id, id + 2,
				 "debug")
				?: try_path(search, search->root->fd, PERF_CACHE_FORMAT, home, id,
					    id + 2, "elf");
	return debug ?: try_descriptor(search, source->download < 0 ? -1 : dup(source->download));
}

Elf *debug_file_with(Elf *elf, const struct object_source *source, GElf_Word type, const char *name)
{
	struct debug_search search = { source->root, type, name };
	Elf *debug = NULL;

	if (elf_file_section(elf, type, name))
		return elf;
	if (elf_file_read_build_id(elf, &search.id))
		debug = try_build_id(&search, source);
	return debug ?: try_debug_link(&search, elf, source);
}

Elf *debug_file_embedded(Elf *elf)
{
#ifdef HAVE_LZMA
	const Elf_Data *packed =
		elf_rawdata(elf_file_section(elf, SHT_PROGBITS, ".gnu_debugdata"), NULL);
	uint64_t memory = MAX_SECTION_BYTES;
	size_t taken = 0, size = 0;
	uint8_t *image;

	if (!packed || !packed->d_buf)
		return NULL;
	/* Only the pages that are filled become resident. */
	image = emalloc(MAX_SECTION_BYTES);
	if (lzma_stream_buffer_decode(&memory, 0, NULL, packed->d_buf, &taken, packed->d_size,
				      image, &size, MAX_SECTION_BYTES) == LZMA_OK)
		return elf_memory((char *)image, size);
	free(image);
#else
	(void)elf;
#endif
	return NULL;
}
