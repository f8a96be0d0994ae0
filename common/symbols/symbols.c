#include "symbols/symbols.h"

#include "base/clock.h"
#include "jit_cache.h"
#include "kallsyms.h"
#include "object_cache.h"
#include "recorded_cache.h"
#include <inttypes.h>

/* Modules and BPF programs come and go. */
#define KERNEL_LIFETIME_NS (60 * NS_PER_S)

struct kernel {
	struct symbol_table functions;
	uint64_t expires_ns; /* 0 until it is read */
	bool is_used;
};

struct symbols {
	const struct sysroot *root;
	struct held_files held;
	struct object_cache objects;
	struct recorded_cache recorded;
	struct jit_cache jit;
	struct kernel kernel;
	char source[MAX_NAME_BYTES + sizeof(":4294967295")];
};

struct symbols *symbols_open(const struct sysroot *root)
{
	struct symbols *symbols = ecalloc(1, sizeof(*symbols));

	symbols->root = root;
	symbols->objects = (struct object_cache){ .root = root, .held = &symbols->held };
	symbols->recorded.root = root;
	symbols->jit = (struct jit_cache){ .root = root, .held = &symbols->held };
	symbols->held.root = root;
	return symbols;
}

void symbols_close(struct symbols *symbols)
{
	if (!symbols)
		return;
	object_cache_free(&symbols->objects);
	recorded_cache_free(&symbols->recorded);
	jit_cache_free(&symbols->jit);
	symbol_table_free(&symbols->kernel.functions);
	free(symbols);
}

void symbols_retain(struct symbols *symbols, pid_t pid, const struct maps_entry *mapping)
{
	if (!object_cache_retain(&symbols->objects, pid, mapping) && mapping->is_executable)
		jit_cache_retain(&symbols->jit, pid);
}

void symbols_trim(struct symbols *symbols)
{
	struct kernel *kernel = &symbols->kernel;

	object_cache_trim(&symbols->objects);
	jit_cache_trim(&symbols->jit);
	if (!kernel->is_used || monotonic_ns() >= kernel->expires_ns) {
		symbol_table_free(&kernel->functions);
		kernel->expires_ns = 0;
	}
	kernel->is_used = false;
}

static bool find_in(const struct symbol_table *table, uint64_t address, struct symbol *symbol)
{
	const struct symbol_entry *entry = symbol_table_find(table, address);

	if (entry)
		*symbol =
			(struct symbol){ symbol_table_name(table, entry), address - entry->start };
	return entry;
}

static const char *find_source(struct symbols *symbols, const struct symbol_table *lines,
			       uint64_t address)
{
	const struct symbol_entry *entry = symbol_table_find(lines, address);

	if (!entry)
		return NULL;
	snprintf(symbols->source, sizeof(symbols->source), "%s:%" PRIu32,
		 symbol_table_name(lines, entry), entry->line);
	return symbols->source;
}

static bool find_jit(struct symbols *symbols, pid_t pid, uint64_t address, struct symbol *symbol)
{
	const struct jit_entry *entry = jit_cache_find(&symbols->jit, pid, address);

	if (entry)
		*symbol = (struct symbol){ entry->name, address - entry->start };
	return entry;
}

static bool find_code_in(struct symbols *symbols, const struct object *object,
			 const struct maps_entry *mapping, uint64_t address, bool with_lines,
			 struct symbol *symbol)
{
	if (!segments_translate_code(&object->segments, mapping, &address) ||
	    !find_in(&object->functions, address, symbol))
		return false;
	if (with_lines)
		symbol->source = find_source(symbols, &object->lines, address);
	return true;
}

static bool find_variable_in(const struct object *object, const struct maps_entry *mapping,
			     uint64_t address, struct symbol *symbol)
{
	return segments_translate_data(&object->segments, mapping, &address) &&
	       find_in(&object->variables, address, symbol);
}

bool symbols_find_code(struct symbols *symbols, pid_t pid, const struct maps_entry *mapping,
		       uint64_t address, bool with_source, struct symbol *symbol)
{
	bool with_lines = with_source && symbols_have_source_lines();
	const struct object *object = object_cache_get(&symbols->objects, pid, mapping, with_lines);

	/* Not only anonymous memory: some runtimes compile into a memfd. */
	if (!object)
		return find_jit(symbols, pid, address, symbol);
	return find_code_in(symbols, object, mapping, address, with_lines, symbol);
}

bool symbols_find_variable(struct symbols *symbols, pid_t pid, const struct maps_entry *mapping,
			   uint64_t address, struct symbol *symbol)
{
	const struct object *object = object_cache_get(&symbols->objects, pid, mapping, false);

	return object && find_variable_in(object, mapping, address, symbol);
}

bool symbols_find_recorded_code(struct symbols *symbols, const char *build_id,
				const struct maps_entry *mapping, uint64_t address,
				struct symbol *symbol)
{
	bool with_lines = symbols_have_source_lines();
	const struct object *object =
		recorded_cache_get(&symbols->recorded, build_id, mapping->name, with_lines);

	return object && find_code_in(symbols, object, mapping, address, with_lines, symbol);
}

bool symbols_find_recorded_variable(struct symbols *symbols, const char *build_id,
				    const struct maps_entry *mapping, uint64_t address,
				    struct symbol *symbol)
{
	const struct object *object =
		recorded_cache_get(&symbols->recorded, build_id, mapping->name, false);

	return object && find_variable_in(object, mapping, address, symbol);
}

bool symbols_find_kernel(struct symbols *symbols, uint64_t address, struct symbol *symbol)
{
	struct kernel *kernel = &symbols->kernel;

	if (!kernel->expires_ns) {
		kallsyms_read(&kernel->functions, symbols->root);
		kernel->expires_ns = monotonic_ns() + KERNEL_LIFETIME_NS;
	}
	kernel->is_used = true;
	return find_in(&kernel->functions, address, symbol);
}
