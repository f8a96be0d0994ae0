/* The values of the columns about findings. */
#include "getters.h"

TEXT_GETTER(rule, row->finding->rule)
TEXT_GETTER(evidence, row->finding->evidence)
TEXT_GETTER(cost, row->finding->cost)
TEXT_GETTER(fix, row->text)
TEXT_GETTER(setting, row->finding->setting)
TEXT_GETTER(finding_group, row->finding->subject.group)
TEXT_GETTER(from, row->finding->from.text)
TEXT_GETTER(since, row->finding->from.clock)
TEXT_GETTER(to, row->finding->to.text)
TEXT_GETTER(basis, row->finding->basis == BASIS_ACCESSES ? "accesses" : "placement")

struct value get_finding_pid(const struct row *row)
{
	return row->finding->kind == FINDING_MACHINE ? UNKNOWN_VALUE
						     : of_natural(row->finding->subject.task.id);
}

struct value get_finding_pids(const struct row *row)
{
	return row->finding->kind == FINDING_MACHINE ? UNKNOWN_VALUE
						     : of_list(&row->finding->subject.pids);
}

struct value get_finding_process(const struct row *row)
{
	const struct task_name *name = &row->finding->subject.name;

	return of_text(name->is_known ? name->text : NULL);
}

struct value get_affected_cpus(const struct row *row)
{
	return row->finding->affected_cpus && row->frame->access != ACCESS_SAMPLES
		       ? of_number(row->finding->affected_cpus)
		       : UNKNOWN_VALUE;
}

struct value get_is_current(const struct row *row)
{
	return of_number(finding_is_current(row->finding));
}
