/* The values of the columns about objects, and about the members of variables. */
#include "getters.h"

static struct value of_names(const struct strings *names)
{
	return names->count ? (struct value){ { FIGURE_KNOWN, .number = (double)names->count },
					      .names = names }
			    : UNKNOWN_VALUE;
}

static struct value of_nodes(const struct ids *nodes)
{
	return nodes->count ? of_list(nodes) : UNKNOWN_VALUE;
}

struct value get_object_name(const struct row *row)
{
	return of_text(row->group->object->name);
}

struct value get_object_kind(const struct row *row)
{
	return of_text(object_class_name(row->group->object->class));
}

struct value get_object_size(const struct row *row)
{
	const struct object_facts *facts = row->group->object;
	struct value size = facts->bytes ? of_number((double)facts->bytes) : UNKNOWN_VALUE;

	size.figure.is_estimate = facts->bytes && facts->is_size_estimated;
	return size;
}

struct value get_object_source(const struct row *row)
{
	return of_text(row->group->object->source);
}

struct value get_allocated_at(const struct row *row)
{
	return of_names(&row->group->object->allocated_at.names);
}

struct value get_first_touch(const struct row *row)
{
	return of_names(&row->group->object->first_touch.names);
}

struct value get_first_toucher(const struct row *row)
{
	return of_text(row->group->object->toucher);
}

struct value get_touch_nodes(const struct row *row)
{
	return of_nodes(&row->group->object->touch_nodes);
}

struct value get_page_nodes(const struct row *row)
{
	return of_nodes(&row->group->object->page_nodes);
}

struct value get_members(const struct row *row)
{
	return of_names(&row->group->members);
}

struct value get_member(const struct row *row)
{
	return of_text(row->group->members.count ? row->group->members.items[0] : NULL);
}
