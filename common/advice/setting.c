/* How to make a finding's actions outlast a restart, in the terms of the service's owner. */
#include "rules.h"

#include "base/shell.h"
#include "base/text_stream.h"
#include "cpu_lists.h"
#include <string.h>

/* What the actions come to. It owns its lists, and what is to stay as it is is NULL. */
struct goal {
	char *cpus;
	int node; /* of those */
	char *interleaved_nodes;
	char *allowed_nodes; /* for its cpuset */
	bool drops_policy;
};

typedef void setting_writer(FILE *out, const struct goal *goal, const char *name,
			    const struct cgroup_name *owner);

static char *list_memory_nodes(const struct frame *frame)
{
	struct idset nodes = { 0 };
	char *list;

	array_for_each(node, &frame->nodes)
		if (node->node.memory[MEMORY_TOTAL])
			idset_add(&nodes, node->node.id);
	list = idset_format(&nodes);
	array_free(&nodes);
	return list;
}

static struct goal goal_of(const struct actions *actions, const struct rule_context *context)
{
	const struct frame *frame = context->model->frame;
	const struct action *pinning = actions_find(actions, ACTION_PIN_THREADS)
					       ?: actions_find(actions, ACTION_RESTART_ON_NODE),
			    *interleaving = actions_find(actions, ACTION_RESTART_INTERLEAVED),
			    *widening = actions_find(actions, ACTION_ADD_CPUSET_NODE);
	struct goal goal = { .drops_policy = actions_find(actions, ACTION_RESTART_LOCAL) };

	if (pinning) {
		struct idset cpus =
			usable_cpus_on(frame_find_node(frame, pinning->node), pinning->cpus);

		goal.cpus = idset_format(&cpus);
		goal.node = pinning->node;
		array_free(&cpus);
	}
	if (interleaving)
		goal.interleaved_nodes = estrdup(interleaving->nodes) ?: list_memory_nodes(frame);
	/* A cpuset above the service's own is another's to change. */
	if (widening && strstr(widening->path, context->owner.path))
		goal.allowed_nodes = easprintf("%s,%d", widening->nodes, widening->node);
	return goal;
}

/* An empty assignment comes first, because systemd adds a list to the unit's own. */
static void write_for_systemd(FILE *out, const struct goal *goal, const char *name,
			      const struct cgroup_name *owner)
{
	bool is_users = strstr(owner->path, "/user@");

	fprintf(out,
		"If its ExecStart= uses numactl or taskset, remove that. %s `systemctl %sedit %s` "
		"and add these lines under [Service]:",
		is_users ? "As its user, run" : "Run", is_users ? "--user " : "", name);
	if (goal->cpus)
		fprintf(out, " `CPUAffinity=` `CPUAffinity=%s`", goal->cpus);
	if (goal->interleaved_nodes)
		fprintf(out, " `NUMAPolicy=interleave` `NUMAMask=` `NUMAMask=%s`",
			goal->interleaved_nodes);
	if (goal->drops_policy)
		fputs(" `NUMAPolicy=local` `NUMAMask=`", out);
	if (goal->allowed_nodes)
		fprintf(out, " `AllowedMemoryNodes=` `AllowedMemoryNodes=%s`", goal->allowed_nodes);
}

static void write_for_docker(FILE *out, const struct goal *goal, const char *name,
			     const struct cgroup_name *owner)
{
	if (!goal->cpus && !goal->allowed_nodes)
		return;
	fprintf(out, "Run `%s update", owner->kind);
	if (goal->cpus)
		fprintf(out, " --cpuset-cpus=%s", goal->cpus);
	if (goal->allowed_nodes)
		fprintf(out, " --cpuset-mems=%s", goal->allowed_nodes);
	fprintf(out, " %s`, and give the same option where the container is created.", name);
}

static void write_for_kubelet(FILE *out, const struct goal *goal, const char *name,
			      const struct cgroup_name *owner)
{
	(void)name, (void)owner;
	if (goal->cpus || goal->allowed_nodes)
		fputs("Make the pod Guaranteed, with whole CPUs, and give the kubelet "
		      "cpuManagerPolicy: static, "
		      "memoryManagerPolicy: Static with its reservedMemory, and "
		      "topologyManagerPolicy: single-numa-node.",
		      out);
}

static void write_for_libvirt(FILE *out, const struct goal *goal, const char *name,
			      const struct cgroup_name *owner)
{
	(void)owner;
	/* Its cgroup has the guest's name without some characters, and cut short. */
	if (goal->cpus)
		fprintf(out,
			"Run `virsh numatune %s --mode preferred --nodeset %d --config`, and with "
			"`virsh edit` set cpuset='%s' in <vcpu>.",
			name, goal->node, goal->cpus);
	else if (goal->interleaved_nodes)
		fprintf(out, "Run `virsh numatune %s --mode interleave --nodeset %s --config`.",
			name, goal->interleaved_nodes);
	else if (goal->allowed_nodes)
		fprintf(out, "Run `virsh numatune %s --nodeset %s --config`.", name,
			goal->allowed_nodes);
	else
		fprintf(out,
			"With `virsh edit %s`, take the nodes out of <numatune> that it does not "
			"run on.",
			name);
	fputs(" `virsh list` has the guest's exact name.", out);
}

static void write_for_proxmox(FILE *out, const struct goal *goal, const char *name,
			      const struct cgroup_name *owner)
{
	(void)owner;
	if (goal->cpus)
		fprintf(out, "Run `qm set %s --affinity %s`.", name, goal->cpus);
}

static void write_for_lxc(FILE *out, const struct goal *goal, const char *name,
			  const struct cgroup_name *owner)
{
	(void)owner;
	if (goal->cpus || goal->allowed_nodes)
		fprintf(out,
			"In the configuration of the container %s, set lxc.cgroup2.cpuset.%s to "
			"%s.",
			name, goal->cpus ? "cpus" : "mems", goal->cpus ?: goal->allowed_nodes);
}

static void write_for_slurm(FILE *out, const struct goal *goal, const char *name,
			    const struct cgroup_name *owner)
{
	(void)name, (void)owner;
	if (goal->interleaved_nodes)
		fputs("In the job's script, put that numactl between srun and the program.", out);
	else
		fputs("Start the job's steps with `srun --cpu-bind=ldoms --mem-bind=local`.", out);
}

void set_lasting_setting(struct finding *finding, const struct rule_context *context)
{
	static setting_writer *const writers[] = {
		[OWNER_SYSTEMD] = write_for_systemd, [OWNER_DOCKER] = write_for_docker,
		[OWNER_PODMAN] = write_for_docker,   [OWNER_KUBELET] = write_for_kubelet,
		[OWNER_LIBVIRT] = write_for_libvirt, [OWNER_PROXMOX] = write_for_proxmox,
		[OWNER_LXC] = write_for_lxc,	     [OWNER_SLURM] = write_for_slurm,
	};
	const struct cgroup_name *owner = &context->owner;
	struct goal goal = goal_of(&finding->actions, context);
	/* The CPUs that suit a part of a service are no setting for all of it. */
	bool is_general = owner->owner == OWNER_SLURM || owner->owner == OWNER_KUBELET;
	char name[sizeof(owner->name) + 8] = "", *text;
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	/* A name that starts with a hyphen would be taken for an option. */
	if ((goal.cpus || goal.interleaved_nodes || goal.allowed_nodes || goal.drops_policy) &&
	    writers[owner->owner] && (is_general || context->is_whole) && *owner->name != '-' &&
	    shell_append(name, sizeof(name), owner->name))
		writers[owner->owner](out, &goal, name, owner);
	text = text_stream_close(&stream);
	if (strlen(text) < sizeof(finding->setting))
		snprintf(finding->setting, sizeof(finding->setting), "%s", text);
	free(text);
	free(goal.cpus);
	free(goal.interleaved_nodes);
	free(goal.allowed_nodes);
}
