/* Serves one text at /metrics, from a thread of its own. These functions are for one other. */
#ifndef NUMATOP_OUTPUT_HTTP_H
#define NUMATOP_OUTPUT_HTTP_H
#include "base/error.h"
#include <stddef.h>

struct http;

/* Takes over @socket_fd, which listens, and @text, from malloc(), also on failure. */
int http_open(struct http **out, int socket_fd, char *text, size_t size, struct error *err);
/* Likewise. Scrapes under way finish with the text that they began with. Returns 0 or -ENOMEM. */
int http_publish(struct http *http, char *text, size_t size);
void http_close(struct http *http); /* accepts NULL */
#endif
