#include "selftest/doctor.h"

#include "base/sink.h"
#include "output/writers.h"
#include "view/view.h"
#include <inttypes.h>
#include <limits.h>
#include <string.h>

struct diagnosis {
	const struct machine *machine;
	struct table nodes;
	char identity[96];
};

static void write_fact(FILE *out, const char *label, const char *untrusted)
{
	char clean[CELL_SIZE];

	text_clean(clean, sizeof(clean), untrusted, TEXT_PRINTABLE, INT_MAX);
	if (*clean)
		fprintf(out, "%-9s%s\n", label, clean);
}

static void write_summary(FILE *out, const struct diagnosis *diagnosis)
{
	const struct machine *machine = diagnosis->machine;
	const struct rights *rights = &machine->rights;

	fprintf(out, "numatop " NUMATOP_VERSION "\n\n");
	write_fact(out, "Kernel", machine->kernel_release);
	fprintf(out, "CPU      %s (%s)%s\n", machine->platform->title, machine->platform->uarch,
		machine->cpu.is_virtual ? ", in a virtual machine" : "");
	write_fact(out, "", machine->cpu.name);
	write_fact(out, "", diagnosis->identity);
	write_fact(out, "Caveat", machine->platform->caveat ?: "");
	write_fact(out, "PMU", machine->pmus.count ? "" : "none");
	array_for_each(pmu, &machine->pmus)
		write_fact(out, "PMU", pmu->name);
	if (rights->has_perf_events)
		fprintf(out, "Rights   perf_event_paranoid %d%s%s%s%s\n", rights->paranoid,
			rights->cap_sys_admin ? ", CAP_SYS_ADMIN" : "",
			rights->cap_perfmon ? ", CAP_PERFMON" : "",
			rights->cap_sys_ptrace ? ", CAP_SYS_PTRACE" : "",
			rights->has_seccomp_filter ? ", seccomp filter" : "");
}

static void write_events(FILE *out, const struct platform *platform)
{
	if (platform->counters)
		fprintf(out, "\nEvents of this CPU (%d general counters):\n", platform->counters);
	for (int role = 0; role < ROLE_COUNT; role++) {
		const struct platform_event *event = &platform->events[role];

		if (!event->name)
			continue;
		fprintf(out, "  %-14s %-12s %#-12" PRIx64 " %#-12" PRIx64 " %s\n",
			event_role_name(role), platform_pmu_name(platform, role), event->config,
			event->config1, event->name);
	}
}

/* One line for each PMU and CPU, with the codes for its bytes. */
static void write_uncore(FILE *out, const struct uncore_plan *plan)
{
	const struct uncore_item *last = NULL;
	char pmu[sizeof(last->pmu)];

	array_for_each(item, plan) {
		if (!last || strcmp(last->pmu, item->pmu) != 0 || last->cpu != item->cpu) {
			text_clean(pmu, sizeof(pmu), item->pmu, TEXT_PRINTABLE, INT_MAX);
			fprintf(out, "%s\n  %-26s socket ", last ? "" : "\nUncore PMUs:", pmu);
			if (item->key.socket == NO_SOCKET)
				fputc('-', out);
			else
				fprintf(out, "%d", item->key.socket);
			fprintf(out, ", CPU %-4d", item->cpu);
		}
		if (!item->event->is_detail || item->key.kind == UNCORE_LINK)
			fprintf(out, " 0x%" PRIx64, item->configs[0] ?: item->configs[2]);
		last = item;
	}
	fputs(last ? "\n" : "", out);
}

static void write_text(FILE *out, const struct diagnosis *diagnosis)
{
	static const char *const states[] = {
		[UNAVAILABLE] = "no", [AVAILABLE] = "yes", [UNPROBED] = "?"
	};

	write_summary(out, diagnosis);
	fputc('\n', out);
	text_write_table(out, &diagnosis->nodes);
	write_events(out, diagnosis->machine->platform);
	write_uncore(out, &diagnosis->machine->uncore);
	fputs("\nFeatures:\n", out);
	for (int id = 0; id < FEATURES; id++) {
		const struct feature *feature = &diagnosis->machine->features[id];

		fprintf(out, "  %-17s %s", feature_name(id), states[feature->state]);
		if (feature->state != AVAILABLE)
			fprintf(out, ": %s\n  %-17s fix: %s", feature->reason, "", feature->fix);
		fputc('\n', out);
	}
}

static json_t *json_of_events(const struct platform *platform)
{
	json_t *events = json_array();

	for (int role = 0; role < ROLE_COUNT; role++) {
		const struct platform_event *event = &platform->events[role];

		if (event->name)
			json_array_append_new(
				events,
				json_pack("{ss ss so so ss}", "role", event_role_name(role), "pmu",
					  platform_pmu_name(platform, role), "config",
					  json_sprintf("0x%" PRIx64, event->config), "config1",
					  json_sprintf("0x%" PRIx64, event->config1), "name",
					  event->name));
	}
	return events;
}

static json_t *json_of_config(const struct uncore_item *item, int word)
{
	return item->failure ? json_null() : json_sprintf("0x%" PRIx64, item->configs[word]);
}

static json_t *json_of_uncore(const struct uncore_plan *plan)
{
	static const char *const kinds[UNCORE_KINDS] = { "channel", "link", "cache", "agent" };
	json_t *events = json_array();

	array_for_each(item, plan)
		json_array_append_new(
			events,
			json_pack("{so ss ss so si si ss so so sf}", "pmu", json_of_text(item->pmu),
				  "kind", kinds[item->key.kind], "medium",
				  medium_name(item->key.medium), "socket",
				  item->key.socket == NO_SOCKET ? json_null()
								: json_integer(item->key.socket),
				  "id", item->key.id, "cpu", item->cpu, "quantity",
				  quantity_name(item->key.quantity), "config",
				  json_of_config(item, 0), "config2", json_of_config(item, 2),
				  "scale", item->event->scale));
	return events;
}

static json_t *json_of_features(const struct machine *machine)
{
	json_t *features = json_array();

	for (int id = 0; id < FEATURES; id++) {
		const struct feature *feature = &machine->features[id];

		json_array_append_new(
			features, json_pack("{ss so so so}", "name", feature_name(id), "available",
					    feature->state == UNPROBED
						    ? json_null()
						    : json_boolean(feature->state == AVAILABLE),
					    "reason", json_text_or_null(feature->reason), "fix",
					    json_text_or_null(feature->fix)));
	}
	return features;
}

static void write_json(FILE *out, const struct diagnosis *diagnosis)
{
	const struct machine *machine = diagnosis->machine;

	json_write_line(out,
			json_pack("{si ss so ss so so so so so so sb ss?}", "schema",
				  SCHEMA_VERSION, "version", NUMATOP_VERSION, "kernel",
				  json_text_or_null(machine->kernel_release), "uarch",
				  machine->platform->uarch, "cpu_name",
				  json_text_or_null(machine->cpu.name), "cpu_identity",
				  json_of_text(diagnosis->identity), "events",
				  json_of_events(machine->platform), "nodes",
				  json_of_table(&diagnosis->nodes), "features",
				  json_of_features(machine), "uncore",
				  json_of_uncore(&machine->uncore), "is_virtual",
				  machine->cpu.is_virtual, "caveat", machine->platform->caveat));
}

void doctor_write(FILE *out, const struct machine *machine, bool as_json)
{
	struct diagnosis diagnosis = { .machine = machine, .nodes.columns = topology_columns };
	struct frame frame = { 0 };

	machine->platform->arch->describe(&machine->cpu, diagnosis.identity,
					  sizeof(diagnosis.identity));
	/* The frame only borrows the nodes' strings. */
	array_for_each(node, &machine->topology.nodes)
		array_append(&frame.nodes, (struct frame_node){ .node = *node });
	table_add_nodes_of(&diagnosis.nodes, (struct row){ .frame = &frame }, !as_json);
	if (as_json)
		write_json(out, &diagnosis);
	else
		write_text(out, &diagnosis);
	table_free(&diagnosis.nodes);
	array_free(&frame.nodes);
}

int doctor_run(const char *sysroot, const char *output_path, bool as_json, struct error *err)
{
	struct sink sink = { 0 };
	struct machine machine;
	int rc = machine_probe(&machine, sysroot, err) ?: sink_open_whole(&sink, output_path, err);

	machine_probe_debuginfod(&machine);
	if (!rc)
		doctor_write(sink.file, &machine, as_json);
	rc = sink_close(&sink, rc, err);
	machine_close(&machine);
	return rc;
}
