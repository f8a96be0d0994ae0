#include "symbols/symbols.h"

#include "base/clock.h"
#include "jit_cache.h"
#include "kallsyms.h"
#include "object_cache.h"
#include "recorded_cache.h"
#include "recorded_host.h"
#include <inttypes.h>
#include <malloc.h>
#include <string.h>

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
	struct recorded_host recorded_host;
	struct helpers helpers;
	struct downloads downloads;
	struct jit_cache jit;
	struct kernel kernel;
	char source[MAX_NAME_BYTES + sizeof(":4294967295")];
};

struct symbols *symbols_open(const struct sysroot *root)
{
	struct symbols *symbols = ecalloc(1, sizeof(*symbols));

	symbols->root = root;
	symbols->objects = (struct object_cache){ root, &symbols->held, &symbols->downloads,
						  &symbols->helpers };
	symbols->recorded = (struct recorded_cache){ root, &symbols->downloads, &symbols->helpers };
	symbols->recorded_host.root = root;
	symbols->jit = (struct jit_cache){ .root = root, .held = &symbols->held };
	symbols->held.root = root;
	return symbols;
}

void symbols_close(struct symbols *symbols)
{
	if (!symbols)
		return;
	helpers_free(&symbols->helpers);
	downloads_free(&symbols->downloads);
	recorded_host_free(&symbols->recorded_host);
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

bool symbols_let_go(struct symbols *symbols, enum kept_names kept)
{
	object_cache_let_go(&symbols->objects, kept);
	jit_cache_let_go(&symbols->jit);
	return !held_files_are_empty(&symbols->held);
}

void symbols_trim(struct symbols *symbols)
{
	struct kernel *kernel = &symbols->kernel;

	helpers_trim(&symbols->helpers);
	object_cache_trim(&symbols->objects);
	jit_cache_trim(&symbols->jit);
	if (kernel->expires_ns && (!kernel->is_used || monotonic_ns() >= kernel->expires_ns)) {
		symbol_table_free(&kernel->functions);
		kernel->expires_ns = 0;
		malloc_trim(0);
	}
	kernel->is_used = false;
}

void symbols_wait_for_downloads(struct symbols *symbols, uint64_t wait_ns)
{
	symbols->downloads.wait_ns = wait_ns;
}

static bool find_in(const struct symbol_table *table, uint64_t address, struct symbol *symbol)
{
	const struct symbol_entry *entry = symbol_table_find(table, address);

	if (entry)
		*symbol = (struct symbol){ symbol_table_name(table, entry), address - entry->start,
					   entry->end - entry->start };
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

static bool of_jit_entry(const struct jit_entry *entry, uint64_t address, struct symbol *symbol)
{
	if (entry)
		*symbol = (struct symbol){ entry->name, address - entry->start,
					   entry->end - entry->start };
	return entry;
}

static bool find_code_in(struct symbols *symbols, const struct object *object,
			 const struct maps_entry *mapping, uint64_t address, bool with_lines,
			 struct symbol *symbol)
{
	if (!segments_translate_code(&object->outline.segments, mapping, &address))
		return false;
	if (!find_in(&object->functions, address, symbol)) {
		if (!find_in(&object->unnamed_functions, address, symbol))
			return false;
		symbol->name = NULL;
	}
	if (with_lines)
		symbol->source = find_source(symbols, &object->lines, address);
	return true;
}

static bool find_variable_in(const struct object *object, const struct maps_entry *mapping,
			     uint64_t address, struct symbol *symbol)
{
	return segments_translate_data(&object->outline.segments, mapping, &address) &&
	       find_in(&object->variables, address, symbol);
}

bool symbols_find_code(struct symbols *symbols, pid_t pid, const struct maps_entry *mapping,
		       uint64_t address, bool with_source, struct symbol *symbol)
{
	bool with_lines = with_source && symbols_have_source_lines();
	const struct object *object = object_cache_get(&symbols->objects, pid, mapping, with_lines);

	/* Not only anonymous memory: some runtimes compile into a memfd. */
	if (!object)
		return of_jit_entry(jit_cache_find(&symbols->jit, pid, address), address, symbol);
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
		kallsyms_read(&kernel->functions, sysroot_stream(symbols->root, "proc/kallsyms"),
			      NULL);
		kernel->expires_ns = monotonic_ns() + KERNEL_LIFETIME_NS;
		/* Growing and sorting the table took nearly as much again. */
		malloc_trim(0);
	}
	kernel->is_used = true;
	return find_in(&kernel->functions, address, symbol);
}

bool symbols_find_recorded_kernel(struct symbols *symbols, const struct recorded_kernel *kernel,
				  uint64_t address, struct symbol *symbol)
{
	const struct symbol_table *functions =
		recorded_host_kernel(&symbols->recorded_host, kernel, &address);

	return find_in(functions, address, symbol);
}

bool symbols_find_recorded_jit(struct symbols *symbols, pid_t pid, const char *dump_path,
			       uint64_t address, struct symbol *symbol)
{
	return of_jit_entry(
		recorded_host_find_jit(&symbols->recorded_host, pid, dump_path, address), address,
		symbol);
}

static const struct answer *ask(struct symbols *symbols, const struct mapped_address *place,
				struct query query)
{
	if (place->build_id)
		return recorded_cache_ask(&symbols->recorded, place->build_id, place->mapping->name,
					  query);
	return object_cache_ask(&symbols->objects, place->pid, place->mapping, query);
}

static const char *ask_debug_info(struct symbols *symbols, const struct mapped_address *place,
				  enum query_kind kind)
{
	const struct object *object =
		place->build_id
			? recorded_cache_get(&symbols->recorded, place->build_id,
					     place->mapping->name, false)
			: object_cache_get(&symbols->objects, place->pid, place->mapping, false);
	struct query query = { kind, place->address };
	const struct answer *answer;

	if (!object || !object->outline.has_debug_info || !symbols_have_source_lines() ||
	    !(kind == QUERY_MEMBER ? segments_translate_data : segments_translate_code)(
		    &object->outline.segments, place->mapping, &query.address))
		return NULL;
	answer = ask(symbols, place, query);
	return answer && answer->size ? answer->bytes : NULL;
}

const char *symbols_find_inlined(struct symbols *symbols, const struct mapped_address *code)
{
	return ask_debug_info(symbols, code, QUERY_INLINED);
}

const char *symbols_find_member(struct symbols *symbols, const struct mapped_address *data)
{
	return ask_debug_info(symbols, data, QUERY_MEMBER);
}

bool symbols_find_unwind_rule(struct symbols *symbols, const struct mapped_address *code,
			      struct unwind_rule *rule)
{
	uint64_t offset = code->address - code->mapping->start + code->mapping->offset;
	const struct answer *answer =
		symbols_have_source_lines()
			? ask(symbols, code, (struct query){ QUERY_UNWIND_RULE, offset })
			: NULL;

	if (!answer || answer->size != sizeof(*rule))
		return false;
	memcpy(rule, answer->bytes, sizeof(*rule));
	return true;
}
