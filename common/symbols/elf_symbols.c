#include "elf_symbols.h"

#include "demangle.h"
#include "elf_file.h"
#include <string.h>

static int add_symbol(struct symbol_table *table, const GElf_Sym *symbol,
		      const char *versioned_name)
{
	char name[4 * MAX_NAME_BYTES], demangled[MAX_NAME_BYTES];
	size_t length = strnlen(versioned_name, sizeof(name) - 1);
	struct symbol_entry entry = { .start = symbol->st_value,
				      .end = symbol->st_value + symbol->st_size };
	int rc;

	memcpy(name, versioned_name, length);
	name[length] = '\0';
	name[strcspn(name, "@")] = '\0';
	if (!name[0])
		return 0;
	entry.rank = symbol_table_rank(name, GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
	rc = symbol_table_add_name(table, demangle(name, demangled), &entry.name);
	return rc ?: symbol_table_add(table, entry);
}

static bool occupies_memory(const GElf_Sym *symbol)
{
	return symbol->st_size && symbol->st_shndx != SHN_UNDEF &&
	       (symbol->st_shndx < SHN_LORESERVE || symbol->st_shndx == SHN_XINDEX);
}

int elf_symbols_read(Elf *elf, struct symbol_table *functions, struct symbol_table *variables)
{
	Elf_Scn *section =
		elf_file_section(elf, SHT_SYMTAB, NULL) ?: elf_file_section(elf, SHT_DYNSYM, NULL);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;
	int rc = 0;

	if (!data || !gelf_getshdr(section, &header) ||
	    !elf_file_section_is_readable(elf_getscn(elf, header.sh_link)))
		return -ENODATA;
	for (int i = 0; !rc && gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		const char *name;

		/* Not STT_GNU_IFUNC, which puts a function's name on the code that picks it. */
		if (!occupies_memory(&symbol) || (type != STT_FUNC && type != STT_OBJECT))
			continue;
		name = elf_strptr(elf, header.sh_link, symbol.st_name);
		if (name)
			rc = add_symbol(type == STT_FUNC ? functions : variables, &symbol, name);
	}
	symbol_table_order(functions);
	symbol_table_order(variables);
	return rc;
}
