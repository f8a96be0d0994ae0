/* Whether the memory samplers open, and if not, why and how to get one. */
#include "probe.h"

#include "live/sampling/sample_stream.h"
#include <sched.h>
#include <string.h>
#include <unistd.h>

static void explain_absence(struct feature *feature, const struct machine *machine)
{
	const struct arch *arch = machine->platform->arch;
	const struct arch_remedies *remedies =
		arch->remedies ? arch->remedies(&machine->cpu) : NULL;

	if (!remedies)
		feature_deny(feature, CAUSE_CPU_LACKS_IT, NULL,
			     "numatop knows no memory sampler for this CPU");
	else if (machine->cpu.is_virtual)
		feature_deny(feature, CAUSE_NOT_OFFERED, "use a bare-metal host",
			     "this virtual machine offers no %s", remedies->sampler->name);
	else
		feature_deny(feature, CAUSE_NOT_OFFERED, remedies->for_sampler,
			     "the kernel offers no %s", remedies->sampler_pmu);
}

static void explain_refusal(struct feature *feature, const struct machine *machine,
			    const char *name, int code)
{
	if (code == -EBUSY)
		feature_deny(feature, CAUSE_DOES_NOT_OPEN, "stop the other profiler",
			     "%s is in use", name);
	else if (machine->access != ACCESS_SYSTEM)
		feature_deny(feature, CAUSE_RESTRICTED, "run as root, or grant CAP_PERFMON",
			     "here %s needs the right to watch whole CPUs", name);
	else if (code == -EPERM)
		feature_deny(feature, CAUSE_DOES_NOT_OPEN, "raise ulimit -l",
			     "no locked memory is left for %s", name);
	else
		feature_deny(feature, CAUSE_DOES_NOT_OPEN,
			     machine->cpu.is_virtual ? "use a bare-metal host"
						     : "please report this",
			     "%s does not open: %s", name, strerror(-code));
}

/* It is never enabled, so the trial disturbs nobody. */
static int try_sampler(const struct stream_options *options)
{
	struct sample_stream stream;
	int rc = sample_stream_open(&stream, options);

	sample_stream_close(&stream);
	return rc;
}

void probe_sampler(struct machine *machine)
{
	struct feature *feature = &machine->features[FEATURE_HARDWARE_SAMPLER];
	struct stream_options options = { .target = { .tid = 0, .cpu = -1 },
					  .ring_bytes = (size_t)getpagesize() };
	const struct sampler *sampler;
	int rc, cpu = sched_getcpu();

	if (machine->access == ACCESS_SYSTEM)
		options.target = (struct counter_target){ .tid = -1, .cpu = cpu };
	machine_plan_sampler(
		machine, NULL,
		(struct sampler_context){ .core_pmu = pmus_for_cpu(&machine->pmus, cpu),
					  .is_user_only = options.target.cpu < 0 },
		&options.plan);
	sampler = options.plan.sampler;
	if (!sampler) {
		explain_absence(feature, machine);
		return;
	}
	*feature = machine->features[FEATURE_OWN_TASKS];
	if (machine->access == ACCESS_PROC)
		return;
	for (int i = 0; i < SAMPLER_MAX_EVENTS; i++)
		options.periods[i] = options.plan.events[i].first_period;
	rc = try_sampler(&options);
	if (rc < 0)
		explain_refusal(feature, machine, sampler->name, rc);
	else
		machine->sampler = sampler;
}

void probe_software_sampler(struct machine *machine)
{
	struct feature *feature = &machine->features[FEATURE_SOFTWARE_SAMPLER];
	struct stream_options options = { .target = { .tid = 0, .cpu = -1 },
					  .periods = { PERIOD_NEVER },
					  .ring_bytes = (size_t)getpagesize() };
	const struct instruction_set *set = host_instructions();
	int rc;

	*feature = machine->features[FEATURE_OWN_TASKS];
	machine_plan_sampler(machine, &timer_sampler, (struct sampler_context){ 0 }, &options.plan);
	if (!set)
		feature_deny(feature, CAUSE_CPU_LACKS_IT, NULL,
			     "only x86-64 and arm64 instructions are decoded");
	else if (!options.plan.sampler)
		feature_deny_unbuilt(feature, set->library, set->package);
	else if (feature->state == AVAILABLE && (rc = try_sampler(&options)) < 0)
		feature_deny(feature, CAUSE_DOES_NOT_OPEN,
			     rc == -EPERM ? "raise ulimit -l" : "please report this",
			     "a timer with registers does not open: %s", strerror(-rc));
}
