#include "frame/placement.h"

void placement_copy(struct placement *copy, const struct placement *placement)
{
	placement_free(copy);
	*copy = *placement;
	copy->residency = (struct residency){ 0 };
	copy->affinity = (struct affinity){ 0 };
	residency_copy(&copy->residency, &placement->residency);
	affinity_copy(&copy->affinity, &placement->affinity);
	array_clone(&copy->devices);
}

void placement_free(struct placement *placement)
{
	residency_free(&placement->residency);
	affinity_free(&placement->affinity);
	array_free(&placement->devices);
}
