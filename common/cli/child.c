#include "child.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void __attribute__((noreturn))
run_when_released(int socket, char **argv, bool stdout_to_stderr, const struct tracking *tracking)
{
	char go;
	int failure;

	if (read(socket, &go, 1) != 1)
		_exit(1);
	if (stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	tracking_enter(tracking);
	execvp(argv[0], argv);
	failure = errno;
	(void)!write(socket, &failure, sizeof(failure));
	_exit(1);
}

int child_prepare(struct child *child, char **argv, bool stdout_to_stderr, struct error *err)
{
	int ends[2], failure;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_errno(err, -errno, "cannot start %s", argv[0]);
	/* Its orphans become our children, which is how /proc can tell that they are its. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid = fork();
	failure = errno;
	close(ends[pid > 0]);
	if (!pid)
		run_when_released(ends[1], argv, stdout_to_stderr, &child->tracking);
	if (pid < 0) {
		close(ends[1]);
		return error_errno(err, -failure, "cannot start %s", argv[0]);
	}
	*child = (struct child){
		.pid = pid, .name = argv[0], .tracking = child->tracking, .socket = ends[0]
	};
	return 0;
}

int child_release(struct child *child, struct error *err)
{
	int failure = 0;

	if (write(child->socket, "", 1) == 1 && read(child->socket, &failure, sizeof(failure)) > 0)
		return error_errno(err, -failure, "cannot run %s", child->name);
	return 0;
}

bool child_has_exited(const struct child *child)
{
	for (;;) {
		siginfo_t exited = { 0 };

		if (waitid(P_ALL, 0, &exited, WEXITED | WNOHANG | WNOWAIT) ||
		    exited.si_pid == child->pid)
			return true;
		if (!exited.si_pid)
			return false;
		waitpid(exited.si_pid, NULL, 0);
	}
}

int child_reap(struct child *child)
{
	int status = 0;

	waitpid(child->pid, &status, 0);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void child_close(struct child *child)
{
	if (child->pid)
		close(child->socket);
	tracking_close(&child->tracking);
	child->pid = 0;
}
