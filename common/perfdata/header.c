#include "header.h"

#include "big_endian.h"
#include "spool.h"
#include <sys/stat.h>
#include <unistd.h>

enum {
	PIPE_HEADER_BYTES = 16,
	FILE_HEADER_BYTES = 104,
	KNOWN_FEATURE_BITS = 64,
};

struct section {
	uint64_t offset, size;
};

/* What follows the magic and the header's size. */
struct file_header {
	uint64_t attr_size; /* with the section of its ids, which comes last */
	struct section attrs, data, event_types;
	uint64_t features;
};

struct header_source {
	struct reader *reader;
	int fd;
	uint64_t start, size; /* standard input need not stand at the start of its file */
	struct error *err;
};

static int read_fully(int fd, void *buffer, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t part = read(fd, (char *)buffer + done, size - done);

		if (part <= 0)
			return part ? -errno : -ENODATA;
		done += (size_t)part;
	}
	return 0;
}

static void fix_byte_order(const struct header_source *file, void *words, size_t size)
{
	if (file->reader->is_big_endian)
		swap_words(words, size);
}

static struct scan scan_of(const struct header_source *file, const uint8_t *bytes, size_t size)
{
	return (struct scan){ bytes, size, file->reader->is_big_endian };
}

static bool holds(const struct header_source *file, struct section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

static int seek(const struct header_source *file, uint64_t offset)
{
	return lseek(file->fd, (off_t)(file->start + offset), SEEK_SET) < 0 ? -errno : 0;
}

static int read_section(const struct header_source *file, struct section section, void *buffer)
{
	if (!holds(file, section))
		return -ENODATA;
	return seek(file, section.offset) ?: read_fully(file->fd, buffer, section.size);
}

/* The caller frees *@buffer, even after a failure. */
static int load_section(const struct header_source *file, struct section section, size_t limit,
			uint8_t **buffer)
{
	*buffer = NULL;
	if (section.size > limit)
		return -E2BIG;
	if (!holds(file, section))
		return -ENODATA;
	*buffer = emalloc(section.size);
	return read_section(file, section, *buffer);
}

static int explain(const struct header_source *file, int rc)
{
	const char *name = file->reader->options.name;

	if (rc == -ENODATA)
		return error_set(file->err, rc, "%s: the perf.data is cut short in its header",
				 name);
	if (rc == -EBADMSG)
		return error_set(file->err, rc, "%s: the header of the perf.data is damaged", name);
	return error_errno(file->err, rc, "cannot read %s", name);
}

static int refuse(const struct header_source *file, unsigned long long max, const char *what)
{
	return reader_refuse(file->reader, (struct limit){ max, what }, file->err);
}

/* Takes the size of its ids from *@id_room, since many events could point at the same ones. */
static int read_event(const struct header_source *file, struct section entry, size_t *id_room)
{
	uint8_t attr[MAX_ATTR_BYTES], *ids = NULL;
	size_t attr_size = entry.size - sizeof(struct section);
	struct section id_section;
	int rc = read_section(file, entry, attr);

	if (rc < 0)
		return explain(file, rc);
	memcpy(&id_section, attr + attr_size, sizeof(id_section));
	fix_byte_order(file, &id_section, sizeof(id_section));
	rc = load_section(file, id_section, *id_room, &ids);
	if (rc == -E2BIG) {
		refuse(file, MAX_EVENT_IDS, "event ids");
	} else if (rc < 0) {
		explain(file, rc);
	} else {
		*id_room -= id_section.size;
		rc = reader_take_event(file->reader, scan_of(file, attr, attr_size),
				       scan_of(file, ids, id_section.size), file->err);
	}
	free(ids);
	return rc;
}

static int read_events(const struct header_source *file, const struct file_header *header)
{
	size_t id_room = MAX_EVENT_IDS * sizeof(uint64_t);
	uint64_t size = header->attr_size;
	int rc = 0;

	for (uint64_t i = 0; !rc && i < header->attrs.size / size; i++)
		rc = read_event(file, (struct section){ header->attrs.offset + i * size, size },
				&id_room);
	return rc;
}

static int read_feature(const struct header_source *file, enum header_feature feature,
			uint64_t entry_offset)
{
	struct section section = { 0 };
	uint8_t *bytes = NULL;
	int rc = read_section(file, (struct section){ entry_offset, sizeof(section) }, &section);

	fix_byte_order(file, &section, sizeof(section));
	if (!rc)
		rc = load_section(file, section, MAX_FEATURE_BYTES, &bytes);
	if (!rc) {
		rc = reader_take_feature(file->reader, feature, scan_of(file, bytes, section.size),
					 file->err);
	} else if (rc == -E2BIG && holds(file, section)) {
		refuse(file, MAX_FEATURE_BYTES / MIB, "MiB in a part of its header");
	} else if (rc == -E2BIG || rc == -ENODATA) {
		reader_warn(file->reader,
			    "it is cut short after its records, so nodes or names may be missing");
		rc = 0;
	} else {
		explain(file, rc);
	}
	free(bytes);
	return rc;
}

/* After the records comes a table with a section for each feature that the header has a bit for. */
static int read_features(const struct header_source *file, const struct file_header *header)
{
	uint64_t entry_offset = header->data.offset + header->data.size;
	int rc = 0;

	for (unsigned int feature = 0; !rc && feature < KNOWN_FEATURE_BITS; feature++) {
		if (!(header->features >> feature & 1))
			continue;
		if (reader_wants_feature(file->reader, feature))
			rc = read_feature(file, feature, entry_offset);
		entry_offset += sizeof(struct section);
	}
	return rc;
}

/* What needs no more of the file is checked before a pipe is copied. */
static int read_header(const struct header_source *file, struct file_header *header)
{
	int rc = read_fully(file->fd, header, sizeof(*header));

	if (rc < 0)
		return explain(file, rc);
	fix_byte_order(file, header, sizeof(*header));
	/* A 32-bit host has its bits in two words. Every file has the host's name. */
	if (file->reader->is_big_endian && !(header->features >> HEADER_HOST_NAME & 1))
		header->features = header->features << 32 | header->features >> 32;
	file->reader->has_parts = header->features >> HEADER_DIRECTORY & 1;
	if (file->reader->has_parts && !file->reader->options.is_directory)
		return error_set(file->err, -EINVAL,
				 "%s is only one file of a directory that perf wrote; name the "
				 "directory instead",
				 file->reader->options.name);
	if (header->attr_size > MAX_ATTR_BYTES)
		return refuse(file, MAX_ATTR_BYTES, "bytes in the description of an event");
	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct section) ||
	    header->attrs.size < header->attr_size)
		return explain(file, -EBADMSG);
	if (header->attrs.size / header->attr_size > MAX_EVENTS)
		return refuse(file, MAX_EVENTS, "events");
	return 0;
}

static int read_sections(const struct header_source *file, const struct file_header *header,
			 uint64_t *data_size)
{
	struct reader *reader = file->reader;
	int rc = read_events(file, header);

	if (rc < 0)
		return rc;
	if (header->data.offset > file->size)
		return explain(file, -ENODATA);
	/* perf fills in the size, and adds the features, only when it ends. */
	reader->is_unfinished = !header->data.size || !holds(file, header->data);
	*data_size = reader->is_unfinished ? UNTIL_THE_END : header->data.size;
	if (!header->data.size)
		reader_warn(
			reader,
			"perf did not finish it, so its last records, nodes and names are missing");
	else if (reader->is_unfinished)
		reader_warn(reader,
			    "it is cut short, so its last records, nodes and names are missing");
	else
		rc = read_features(file, header);
	if (rc < 0)
		return rc;
	rc = seek(file, header->data.offset);
	return rc < 0 ? explain(file, rc) : 0;
}

int header_read(struct reader *reader, int *fd, uint64_t *data_size, struct error *err)
{
	struct header_source file = { .reader = reader, .fd = *fd, .err = err };
	struct file_header header = { 0 };
	const off_t taken = PIPE_HEADER_BYTES + sizeof(header);
	uint64_t header_size = 0;
	struct stat status;
	off_t position;
	int rc = read_fully(file.fd, &header_size, sizeof(header_size));

	*data_size = UNTIL_THE_END;
	fix_byte_order(&file, &header_size, sizeof(header_size));
	if (rc < 0)
		return explain(&file, rc);
	if (header_size == PIPE_HEADER_BYTES)
		return 0;
	if (header_size < FILE_HEADER_BYTES)
		return explain(&file, -EBADMSG);
	rc = read_header(&file, &header);
	if (rc < 0)
		return rc;
	if (fstat(file.fd, &status) || !S_ISREG(status.st_mode)) {
		rc = spool_copy(&reader->spool, *fd, taken, reader->options.name, err);
		if (rc < 0)
			return rc;
		file.fd = *fd = fileno(reader->spool);
	}
	position = lseek(file.fd, 0, SEEK_CUR);
	if (position < 0 || fstat(file.fd, &status))
		return explain(&file, -errno);
	file.start = (uint64_t)(position - taken);
	file.size = excess((uint64_t)status.st_size, file.start);
	return read_sections(&file, &header, data_size);
}
