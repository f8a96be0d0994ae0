/* The lines of the window about one node. */
#ifndef NUMATOP_VIEW_NODE_FACTS_H
#define NUMATOP_VIEW_NODE_FACTS_H
#include "view/window.h"

void node_facts_add(struct page *page, const struct row *row);
void node_facts_add_traffic(struct page *page, const struct node *node,
			    const struct traffics *traffics);
#endif
