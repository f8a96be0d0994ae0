#include "elf_file.h"

#include <string.h>
#include <unistd.h>

#define MIN_BUILD_ID_BYTES 2

bool elf_file_is_plausible(int fd)
{
	char magic[SELFMAG];
	struct stat status;

	return !fstat(fd, &status) && (uint64_t)status.st_size <= MAX_ELF_BYTES &&
	       pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

Elf *elf_file_begin(int fd)
{
	GElf_Ehdr header;
	Elf *elf;

	if (!elf_file_is_plausible(fd) || elf_version(EV_CURRENT) == EV_NONE)
		return NULL;
	/* Read, not mapped: a mapping faults when the file shrinks. */
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (gelf_getehdr(elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN))
		return elf;
	elf_end(elf);
	return NULL;
}

bool elf_file_read_segments(Elf *elf, struct segments *segments)
{
	GElf_Phdr header;

	segments->count = 0;
	for (int i = 0; i < PN_XNUM && gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		if (segments->count == MAX_SEGMENTS)
			return false;
		segments->items[segments->count++] = (struct elf_segment){
			.address = header.p_vaddr,
			.offset = header.p_offset,
			.file_bytes = header.p_filesz,
			.memory_bytes = header.p_memsz,
			.is_executable = header.p_flags & PF_X,
		};
	}
	return segments->count;
}

bool elf_file_section_is_readable(Elf_Scn *section)
{
	GElf_Chdr compression;
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
	    header.sh_size > MAX_SECTION_BYTES)
		return false;
	return !(header.sh_flags & SHF_COMPRESSED) ||
	       (gelf_getchdr(section, &compression) && compression.ch_size <= MAX_SECTION_BYTES);
}

const char *elf_file_section_name(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(section, &header) ||
	    !elf_file_section_is_readable(elf_getscn(elf, names)))
		return "";
	return elf_strptr(elf, names, header.sh_name) ?: "";
}

Elf_Scn *elf_file_section(Elf *elf, GElf_Word type, const char *name)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == type &&
		    (!name || !strcmp(elf_file_section_name(elf, section), name)) &&
		    elf_file_section_is_readable(section))
			return section;
	return NULL;
}

bool build_id_of_note(struct build_id *id, const GElf_Nhdr *note, const uint8_t *owner,
		      const uint8_t *bytes)
{
	if (note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof(ELF_NOTE_GNU) ||
	    memcmp(owner, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0 ||
	    note->n_descsz < MIN_BUILD_ID_BYTES || note->n_descsz > MAX_BUILD_ID_BYTES)
		return false;
	for (size_t i = 0; i < note->n_descsz; i++)
		snprintf(id->hex + 2 * i, 3, "%02x", bytes[i]);
	return true;
}

static bool find_build_id(Elf_Data *notes, struct build_id *id)
{
	size_t next = 0, owner_at, id_at;
	GElf_Nhdr note;

	while ((next = gelf_getnote(notes, next, &note, &owner_at, &id_at))) {
		const uint8_t *bytes = notes->d_buf;

		if (build_id_of_note(id, &note, bytes + owner_at, bytes + id_at))
			return true;
	}
	return false;
}

bool elf_file_read_build_id(Elf *elf, struct build_id *id)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE &&
		    elf_file_section_is_readable(section) &&
		    find_build_id(elf_getdata(section, NULL), id))
			return true;
	return false;
}

bool elf_file_has_build_id(Elf *elf, const char *hex)
{
	struct build_id found;

	return elf_file_read_build_id(elf, &found) && !strcmp(found.hex, hex);
}
