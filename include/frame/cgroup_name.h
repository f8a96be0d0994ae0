/* What a process's cgroup paths say about whose it is. */
#ifndef NUMATOP_FRAME_CGROUP_NAME_H
#define NUMATOP_FRAME_CGROUP_NAME_H

/* Who made a cgroup, and so where its settings are kept. */
enum cgroup_owner {
	OWNER_NONE,
	OWNER_SYSTEMD,
	OWNER_DOCKER,
	OWNER_PODMAN,
	OWNER_OTHER_RUNTIME,
	OWNER_KUBELET,
	OWNER_LIBVIRT,
	OWNER_PROXMOX,
	OWNER_LXC,
	OWNER_SLURM,
};

/* All is untrusted, and what does not apply is empty. */
struct cgroup_name {
	const char *kind; /* as docs/advice.md lists them */
	enum cgroup_owner owner;
	char path[512]; /* of the cgroup that is the pod, container, machine or unit */
	char name[256];
	char pod_uid[40], container_id[65];
};

/* @cgroups has a path on each line, one for each hierarchy. For NULL, the kind is too. */
struct cgroup_name cgroup_name_of(const char *cgroups);
#endif
