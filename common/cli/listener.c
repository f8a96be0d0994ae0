#include "cli/listener.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void describe(char text[ADDRESS_TEXT_SIZE], const char *host, const char *port)
{
	snprintf(text, ADDRESS_TEXT_SIZE, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static int listen_at(const struct addrinfo *info, char where[ADDRESS_TEXT_SIZE])
{
	int fd = socket(info->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), rc;
	struct sockaddr_storage bound;
	socklen_t size = sizeof(bound);
	char host[NI_MAXHOST], port[sizeof("65535")];

	if (fd < 0)
		return -errno;
	if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, info->ai_addr, info->ai_addrlen) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, (struct sockaddr *)&bound, &size)) {
		rc = -errno;
		close(fd);
		return rc;
	}
	if (!getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
			 NI_NUMERICHOST | NI_NUMERICSERV))
		describe(where, host, port);
	return fd;
}

int listener_open(const struct address *address, char where[ADDRESS_TEXT_SIZE], struct error *err)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM }, *found;
	char port[sizeof("65535")];
	int rc, fd = -EADDRNOTAVAIL;

	snprintf(port, sizeof(port), "%u", address->port);
	describe(where, address->host, port);
	rc = getaddrinfo(address->host, port, &hints, &found);
	if (rc)
		return error_set(err, -EINVAL, "cannot listen on %.300s: %s", where,
				 gai_strerror(rc));
	/* A name may have an address of a family that this machine lacks. */
	for (const struct addrinfo *info = found;
	     info && (fd == -EADDRNOTAVAIL || fd == -EAFNOSUPPORT); info = info->ai_next)
		fd = listen_at(info, where);
	freeaddrinfo(found);
	return fd < 0 ? error_errno(err, fd, "cannot listen on %.300s", where) : fd;
}
