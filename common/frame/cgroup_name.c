#include "frame/cgroup_name.h"

#include "base/util.h"
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEX "0123456789abcdef"
enum {
	CONTAINER_DIGITS = 64,
	SHORT_DIGITS = 12,
	MIN_UID_LENGTH = 32
};

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool ends_with(const char *text, const char *suffix)
{
	return strlen(text) > strlen(suffix) &&
	       !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

/*
 * "podUID", or from systemd "kubepods-burstable-podU_I_D.slice". Seen from another pod's cgroup
 * namespace, the path climbs only as far as it must, and may never reach "kubepods".
 */
static bool take_pod(struct cgroup_name *name, const char *part)
{
	const char *inner = strstr(part, "-pod");
	const char *uid = after(inner && !after(part, "pod") ? inner + 1 : part, "pod") ?: "";
	size_t length = strspn(uid, HEX "-_");

	if (length < MIN_UID_LENGTH || length >= sizeof(name->pod_uid) ||
	    !(strstr(name->path, "kubepods") || after(name->path, "/../")))
		return false;
	for (size_t i = 0; i < length; i++)
		name->name[i] = name->pod_uid[i] = uid[i] == '_' ? '-' : uid[i];
	name->name[length] = '\0';
	name->kind = "pod";
	name->owner = OWNER_KUBELET;
	return true;
}

/* "RUNTIME-ID.scope", a bare id, or "SLICE:RUNTIME:ID" where systemd's form is taken as a name. */
static bool take_container(struct cgroup_name *name, const char *part, const char *parent)
{
	static const struct {
		const char *prefix, *kind;
		enum cgroup_owner owner;
	} runtimes[] = {
		{ "docker", "docker", OWNER_DOCKER },
		{ "libpod", "podman", OWNER_PODMAN },
		{ "cri-containerd", "container", OWNER_OTHER_RUNTIME },
		{ "crio", "container", OWNER_OTHER_RUNTIME },
		{ "", "container", OWNER_OTHER_RUNTIME },
	};
	const char *colon = strchr(part, ':');

	for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
		const char *id = after(colon ? colon + 1 : part, runtimes[i].prefix);
		size_t runtime = strcmp(parent, "docker") ? i : 0;

		if (id && colon)
			id = strrchr(part, ':') + 1;
		else if (id && *runtimes[i].prefix)
			id = after(id, "-");
		if (!id || strspn(id, HEX) != CONTAINER_DIGITS)
			continue;
		memcpy(name->container_id, id, CONTAINER_DIGITS);
		if (name->owner && name->owner != OWNER_SYSTEMD)
			return false;
		snprintf(name->name, sizeof(name->name), "%.*s", SHORT_DIGITS, id);
		name->kind = runtimes[runtime].kind;
		name->owner = runtimes[runtime].owner;
		return true;
	}
	return false;
}

/* "slurmstepd.scope/job_ID", where the scope may start with the host; in version 1 "uid_N/job_ID".
 */
static bool take_job(struct cgroup_name *name, const char *part, const char *parent)
{
	bool is_in_scope =
		!strcmp(parent, "slurmstepd.scope") || ends_with(parent, "_slurmstepd.scope");
	bool is_in_version_1 =
		after(parent, "uid_") && after(part, "job_") && strstr(name->path, "/slurm");

	/* Beside the jobs, the scope has a cgroup for daemons that wait for one. */
	if (!is_in_version_1 && (!is_in_scope || !strcmp(part, "system")))
		return false;
	snprintf(name->name, sizeof(name->name), "%s", part);
	name->kind = "slurm";
	name->owner = OWNER_SLURM;
	return true;
}

/* "lxc.payload.NAME", "lxc.payload/NAME", or "lxc/NAME" as Proxmox and the first LXCs have it. */
static bool take_lxc(struct cgroup_name *name, const char *part, const char *parent)
{
	const char *container = after(part, "lxc.payload.");

	if (!strcmp(parent, "lxc") || !strcmp(parent, "lxc.payload"))
		container = part;
	if (!container || !*container)
		return false;
	snprintf(name->name, sizeof(name->name), "%s", container);
	name->kind = "lxc";
	name->owner = OWNER_LXC;
	return true;
}

/* systemd writes a hyphen inside a name as \x2d. */
static void unescape(char *target, size_t size, const char *text)
{
	for (; *text && size > 1; size--) {
		bool is_escape = after(text, "\\x") && strspn(text + 2, HEX) >= 2;

		*target++ =
			is_escape ? (char)strtol((char[]){ text[2], text[3], 0 }, NULL, 16) : *text;
		text += is_escape ? 4 : 1;
	}
	*target = '\0';
}

/* libvirt's "machine-qemu-ID-NAME.scope" or "qemu-ID-NAME.libvirt-qemu"; Proxmox's "ID.scope". */
static bool take_machine(struct cgroup_name *name, const char *part, const char *parent)
{
	char plain[sizeof(name->name)];
	const char *guest;

	unescape(plain, sizeof(plain), part);
	if (!ends_with(plain, ".scope") && !ends_with(plain, ".libvirt-qemu"))
		return false;
	guest = after(plain, "machine-qemu-");
	if (!guest && ends_with(plain, ".libvirt-qemu"))
		guest = after(plain, "qemu-");
	else if (!guest && !strcmp(parent, "qemu.slice"))
		guest = plain;
	if (!guest)
		return false;
	*strrchr(plain, '.') = '\0';
	if (guest[strspn(guest, "0123456789")] == '-')
		guest += strspn(guest, "0123456789") + 1;
	snprintf(name->name, sizeof(name->name), "%s", guest);
	name->kind = "vm";
	name->owner = strcmp(parent, "qemu.slice") ? OWNER_LIBVIRT : OWNER_PROXMOX;
	return true;
}

static struct cgroup_name name_of_path(const char *path, size_t length)
{
	struct cgroup_name name = { "cgroup" };
	char copy[sizeof(name.path)], *rest = copy;
	const char *parent = "";
	size_t end;
	bool is_settled = false;

	snprintf(name.path, sizeof(name.path), "%.*s", (int)length, path);
	snprintf(name.name, sizeof(name.name), "%.255s", name.path);
	memcpy(copy, name.path, sizeof(copy));
	end = strlen(name.path);
	for (const char *part; (part = strsep(&rest, "/")); parent = part) {
		bool was_settled = is_settled;

		is_settled = is_settled || take_pod(&name, part) || take_job(&name, part, parent) ||
			     take_lxc(&name, part, parent) || take_container(&name, part, parent) ||
			     take_machine(&name, part, parent);
		/* The containers in a pod, a job or an LXC container are still looked at, for their
		 * id. */
		if (is_settled && !*name.container_id)
			take_container(&name, part, parent);
		if (was_settled ||
		    (!is_settled && !ends_with(part, ".service") && !ends_with(part, ".scope")))
			continue;
		end = (size_t)(part - copy) + strlen(part);
		if (!is_settled) {
			name.kind = "systemd";
			name.owner = OWNER_SYSTEMD;
			snprintf(name.name, sizeof(name.name), "%s", part);
		}
	}
	name.path[end] = '\0';
	return name;
}

/* Of version 1's hierarchies, the one that says most. */
static size_t worth(const struct cgroup_name *name)
{
	size_t rank = 3;

	if (!name->kind)
		return 0;
	if (!name->owner)
		rank = 1;
	else if (name->owner == OWNER_SYSTEMD)
		rank = 2;
	return rank * sizeof(name->path) + strlen(name->path);
}

struct cgroup_name cgroup_name_of(const char *cgroups)
{
	struct cgroup_name best = { NULL };

	for (const char *path = cgroups, *end; path && (end = strchr(path, '\n')); path = end + 1) {
		struct cgroup_name name = name_of_path(path, (size_t)(end - path));

		if (worth(&name) > worth(&best))
			best = name;
	}
	return best;
}
