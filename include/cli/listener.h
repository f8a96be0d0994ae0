/* The socket that `serve` listens on. */
#ifndef NUMATOP_CLI_LISTENER_H
#define NUMATOP_CLI_LISTENER_H
#include "base/error.h"
#include <netdb.h>
#include <stdint.h>

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT 10873

struct address {
	char host[NI_MAXHOST];
	uint16_t port; /* 0: any that is free */
};

#define ADDRESS_TEXT_SIZE (NI_MAXHOST + sizeof("[]:65535"))

/* Returns the descriptor or -errno. Puts in @where the address that it got, as a URL has it. */
int listener_open(const struct address *address, char where[ADDRESS_TEXT_SIZE], struct error *err);
#endif
