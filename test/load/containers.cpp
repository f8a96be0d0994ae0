/*
 * Spends 50% of its time in a vector, 30% in an array from new[] and 20% in two million nodes, once
 * they are built. With an argument, it only checks that a new which fails still throws.
 */
#include "chase.h"
#include <cstdio>
#include <new>
#include <vector>

namespace
{
constexpr size_t WORDS = 1 << 23, NODES = 2000000;

struct node {
	node *next;
	long payload[2];
};

NAMED std::vector<void *> make_vector()
{
	std::vector<void *> words(WORDS);

	link_block(words.data(), WORDS * sizeof(void *));
	return words;
}

NAMED void **make_array()
{
	void **words = new void *[WORDS / 2];

	link_block(words, WORDS / 2 * sizeof(void *));
	return words;
}

NAMED node *make_node()
{
	return new node();
}

NAMED node *make_list()
{
	std::vector<node *> nodes(NODES);

	for (node *&each : nodes)
		each = make_node();
	for (size_t i = 0; i < NODES; i++)
		nodes[i]->next = nodes[(i + CHASE_STRIDE) % NODES];
	return nodes[0];
}

NAMED void walk(void *start, double seconds)
{
	chase_for(start, seconds);
}

bool failure_throws()
{
	volatile size_t too_many = SIZE_MAX / 4;

	try {
		std::printf("%p\n", operator new(too_many));
	} catch (const std::bad_alloc &) {
		return !operator new[](too_many, std::nothrow);
	}
	return false;
}
} // namespace

int main(int argc, char **)
{
	if (argc > 1)
		return !failure_throws();
	std::vector<void *> vector = make_vector();
	void **array = make_array();
	node *list = make_list();

	walk(list, 0.6);
	walk(array, 0.9);
	walk(vector.data(), 1.5);
	delete[] array;
}
