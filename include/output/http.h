/* Serves one text at /metrics, from a thread of its own. These functions are for one other. */
#ifndef NUMATOP_OUTPUT_HTTP_H
#define NUMATOP_OUTPUT_HTTP_H
#include "base/error.h"

struct http;

/* Takes over @socket_fd, which listens, and the allocated @text, also on failure. */
int http_open(struct http **out, int socket_fd, char *text, struct error *err);
/* Likewise. Scrapes under way finish with the text that they began with. */
void http_publish(struct http *http, char *text);
void http_close(struct http *http); /* accepts NULL */
#endif
