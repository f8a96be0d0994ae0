/* The one step that would name most of the code that has no names. */
#include "view/view.h"

#include "base/memory.h"
#include <string.h>

#define MIN_UNNAMED_SAMPLES 20
#define MIN_UNNAMED_SHARE 0.25

static bool begins(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static const char *name_of(const struct frame *frame, struct task_key key)
{
	array_for_each(process, &frame->processes)
		if (task_key_equal(process->key, key))
			return process->name.text;
	return "";
}

static bool maps_file(const struct profile *profile, uint32_t process, const char *part)
{
	array_for_each(area, &profile->areas)
		if (area->key.process == process && strstr(area->name, part))
			return true;
	return false;
}

/* The caller frees it. */
static char *remedy_for_jit(const struct frame *frame, const struct profile_area *area)
{
	struct task_key key = profile_process_key(frame->profile, area->key.process);
	const char *name = name_of(frame, key);

	if (begins(name, "java") || maps_file(frame->profile, area->key.process, "/libjvm.so"))
		return frame->is_recorded
			       ? estrdup("run jcmd PID Compiler.perfmap while it is recorded")
			       : easprintf("run jcmd %d Compiler.perfmap", key.id);
	if (begins(name, "node") || maps_file(frame->profile, area->key.process, "/libnode.so"))
		return estrdup("start it with node --perf-basic-prof");
	if (begins(name, "python"))
		return estrdup("start it with python -X perf");
	return estrdup("have its runtime write a perf map or a jitdump");
}

void view_explain_names(unsigned int needs, const struct frame *frame,
			const struct sample_summary *summary, struct notes *notes)
{
	const struct profile_area *area;
	char *subject, *remedy;

	if (!(needs & NEED_CODE_NAMES) || summary->unnamed < MIN_UNNAMED_SAMPLES ||
	    summary->most_unnamed == NO_ENTRY ||
	    (double)summary->unnamed < MIN_UNNAMED_SHARE * (double)summary->samples)
		return;
	area = &frame->profile->areas.items[summary->most_unnamed];
	if (area->key.kind != AREA_MAPPING || !strcmp(area->name, "[vdso]"))
		return;
	if (*area->name == '/' && !begins(area->name, "/memfd:")) {
		subject = easprintf("in %.100s", basename(area->name));
		remedy = easprintf(
			"install its debug package, or set DEBUGINFOD_URLS%s",
			strstr(subject, "python")
				? "; from Python 3.12, python -X perf names the Python functions"
				: "");
	} else {
		subject = estrdup("that was compiled at run time");
		remedy = remedy_for_jit(frame, area);
	}
	notes_add(notes, NOTE_CODE_UNNAMED, .subject = subject, .remedy = remedy);
	free(subject);
	free(remedy);
}
